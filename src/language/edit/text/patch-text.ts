import { isExactNumber } from '../../../model/exact-number.ts';
import { mapLeaves, parseJsonOrThrow, stringifyJson, type Json, type Scalar } from '../../../model/json.ts';
import { parseDocument, type Format } from '../../parse/parse-document.ts';
import { refusal } from '../refusal.ts';
import { Draft } from './draft.ts';
import { jsonEdits } from './json-edits.ts';
import { sameJson } from './same-json.ts';
import { applyEdits, type TextEdit } from './source.ts';
import { yamlEdits } from './yaml-edits.ts';

/**
 * The text edits for the patches that `change` applies to a draft of the document. They are handed back only if the
 * new text, parsed again, means exactly the patched value.
 */
export function patchText(text: string, format: Format, change: (draft: Draft) => void): TextEdit[] {
  const { value = null, errors } = parseDocument(text, format);
  if (errors[0]) {
    const line = text.slice(0, errors[0].start).split('\n').length;
    throw refusal(`Line ${line} cannot be read: ${errors[0].message} Correct the text, then try again.`);
  }
  const draft = new Draft(value);
  change(draft);
  if (sameJson(draft.value, value)) return [];

  // JSON has no number that is written `0755`, and holds it as text.
  const inJson = (leaf: Scalar): Json => (isExactNumber(leaf) ? parseJsonOrThrow(stringifyJson(leaf)) : leaf);
  const meant = format === 'json' ? mapLeaves(draft.value, inJson) : draft.value;
  for (const conservative of format === 'yaml' ? [false, true] : [false]) {
    draft.reused.clear();
    const edits = format === 'yaml' ? yamlEdits(text, draft, conservative) : jsonEdits(text, draft);
    if (sameJson(meant, parseDocument(applyEdits(text, edits), format).value)) return edits;
  }
  throw refusal(
    'This change cannot be written here without altering what the rest of the file means. Make it in the text.',
  );
}
