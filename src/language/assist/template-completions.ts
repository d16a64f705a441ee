import type { Json, Path } from '../../model/json.ts';
import { templateFunctions } from '../../model/templates/functions.ts';
import type { Sample, SampleQuery } from '../../views/samples.ts';
import { sampleQuery } from './sample-scope.ts';
import { membersOf } from './template-members.ts';
import { isPlainName, openExpression, segmentsIn } from './template-path.ts';

export interface Member {
  label: string;
  /** What it is. Empty for one that only a sample has. */
  detail: string;
  sample?: Sample;
}

export interface TemplateCompletions {
  /** How many characters before the caret an item replaces. */
  replace: number;
  items: (Member & { insert: string })[];
  /** Asks for the samples that would add to the items. */
  query?: SampleQuery;
}

const functionItems = Object.entries(templateFunctions).map(([label, { usage, description }]) => ({
  label,
  detail: `${usage}: ${description}`,
  insert: `${label}(`,
}));

/** The members that the file declares, and then those that only the samples have. */
export function membersWith(workflow: Json, stepPath: Path, names: string[], samples: Sample[] = []): Member[] {
  const declared = membersOf(workflow, stepPath, names);
  const byName = new Map(samples.map((sample) => [sample.name, sample]));
  // An earlier run may have had inputs or outputs that a template can no longer name.
  const isFixed = names.length === (names[0] === 'steps' ? 2 : 1) || (names[0] === 'previous' && names.length === 2);
  const labels = new Set([...declared.keys(), ...(isFixed ? [] : byName.keys())]);
  return [...labels].map((label) => ({ label, detail: declared.get(label) ?? '', sample: byName.get(label) }));
}

/** A name as it follows a path: `.name`, `[0]` or `['two words']`. */
export function accessorOf(name: string): string {
  if (/^(0|[1-9]\d{0,8})$/.test(name)) return `[${name}]`;
  return isPlainName(name) ? `.${name}` : `['${name.replace(/['\\]/g, '\\$&')}']`;
}

/**
 * What may be typed next in a template of the step at `stepPath`, or undefined outside `{{`. The workflow may be half
 * written. The items are not narrowed to what has been typed of the name.
 */
export function templateCompletions(
  workflow: Json,
  stepPath: Path,
  textBeforeCaret: string,
  samples?: Sample[],
): TemplateCompletions | undefined {
  const open = openExpression(textBeforeCaret);
  if (!open) return undefined;
  if (open.quoted) return { replace: 0, items: [] };
  // An added letter makes an empty name parse as a name.
  const { names, start } = segmentsIn(`${open.expression}x`).at(-1)!;
  const path = names.slice(0, -1);
  const members = membersWith(workflow, stepPath, path, samples);
  // A name that needs brackets takes the place of the dot too.
  const dotted = members.every(({ label }) => accessorOf(label).startsWith('.'));
  const dot = dotted ? '' : /\.\s*$/.exec(open.expression.slice(0, start))![0];
  const items = members.map((member) => ({ ...member, insert: accessorOf(member.label).replace(/^\./, dot) }));
  if (path.length === 0) items.push(...functionItems);
  return { replace: open.expression.length - start + dot.length, items, query: sampleQuery(workflow, stepPath, path) };
}
