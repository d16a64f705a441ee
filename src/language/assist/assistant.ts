import { complete, needsOffer, samplesWanted } from './completions.ts';
import { completeField, readField, writeField } from './step-field.ts';
import { hover } from './hover.ts';
import { namedAt, rename, renameSpan } from './navigation.ts';
import { outline } from './outline.ts';
import { completePrompt, promptLinks } from './prompt-files.ts';
import { quickFixes } from './quick-fixes.ts';

/**
 * The language service. Each function takes the text and its format first, and only plain data, so that it can be
 * called across threads.
 */
export const assistant = {
  complete,
  needsOffer,
  samplesWanted,
  readField,
  writeField,
  completeField,
  completePrompt,
  promptLinks,
  hover,
  namedAt,
  rename,
  renameSpan,
  outline,
  quickFixes,
};

export type Assistant = typeof assistant;
