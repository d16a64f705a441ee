import type { Json } from '../../model/json.ts';
import type { Format } from '../parse/parse-document.ts';
import { withComments } from './step-comments.ts';
import { allLists } from './step-lists.ts';
import type { Draft } from './text/draft.ts';
import { patchText } from './text/patch-text.ts';
import { applyEdits } from './text/source.ts';

/**
 * The text after a change that brings steps from elsewhere. A step that cannot keep its own text is printed, and gets
 * its comments afterwards if the file `takesComments`.
 */
export function writeSteps(
  text: string,
  format: Format,
  takesComments: boolean,
  change: (draft: Draft) => void,
): string {
  let changed!: Draft;
  const edits = patchText(text, format, (draft) => change((changed = draft)));
  const { value, written, reused } = changed;
  const steps = Array.isArray(value) ? value.map((step, index) => ({ step, path: [index] })) : allLists(value).flat();
  const brought = takesComments ? steps.filter(({ step }) => written.has(step as Json)) : [];
  return withComments(
    applyEdits(text, edits),
    format,
    brought.map(({ path }) => path),
    brought.map(({ step }) => written.get(step as Json)![reused.has(step as Json) ? 'around' : 'comments']),
  );
}
