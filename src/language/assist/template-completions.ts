import type { Json, Path } from '../../model/json.ts';
import { membersOf } from './template-members.ts';
import { isPlainName, openExpression, segmentsIn } from './template-path.ts';

export interface TemplateCompletions {
  /** How many characters before the caret an item replaces. */
  replace: number;
  items: { label: string; insert: string; detail: string }[];
}

/**
 * What may be typed next in a template of the step at `stepPath`, or undefined outside `{{`. The workflow may be half
 * written. The items are not narrowed to what has been typed of the name.
 */
export function templateCompletions(
  workflow: Json,
  stepPath: Path,
  textBeforeCaret: string,
): TemplateCompletions | undefined {
  const open = openExpression(textBeforeCaret);
  if (!open) return undefined;
  if (open.quoted) return { replace: 0, items: [] };
  // An added letter makes an empty name parse as a name.
  const { names, start } = segmentsIn(`${open.expression}x`).at(-1)!;
  const members = [...membersOf(workflow, stepPath, names.slice(0, -1))];
  // A name that needs brackets takes the place of the dot too.
  const dot = members.every(([name]) => isPlainName(name)) ? '' : /\.\s*$/.exec(open.expression.slice(0, start))![0];
  const items = members.map(([label, detail]) => ({
    label,
    insert: isPlainName(label) ? dot + label : `['${label.replace(/['\\]/g, '\\$&')}']`,
    detail,
  }));
  return { replace: open.expression.length - start + dot.length, items };
}
