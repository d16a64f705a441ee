import { complete, needsOffer } from './completions.ts';
import { hover } from './hover.ts';
import { namedAt, rename, renameSpan } from './navigation.ts';
import { outline } from './outline.ts';
import { quickFixes } from './quick-fixes.ts';

/** What an editor can ask about a text. Each takes the text and its format first, and only plain data, to cross threads. */
export const assistant = { complete, needsOffer, hover, namedAt, rename, renameSpan, outline, quickFixes };

export type Assistant = typeof assistant;
