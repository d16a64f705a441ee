import { count } from '../../model/format.ts';
import { inMegabytes } from '../../model/limits.ts';
import { asText, isObject, member, type Json, type JsonObject } from '../../model/json.ts';
import { isOversize } from '../../model/steps/effect.ts';
import { isPrinted, printedOutputs, readPrinted } from '../../model/steps/printed.ts';
import { MASK } from '../../model/templates/render.ts';
import type { Sample } from '../../views/samples.ts';
import type { Samples } from './sample-values.ts';

const MOST_KEYS = 200;
const MOST_ITEMS = 20;
const KEYS_IN_LINE = 8;
const LINE = 80;

/** A text is masked before it is cut, or the cut could leave half of a secret. */
function lineOf(value: Json, mask: Samples['mask']): string {
  if (Array.isArray(value)) return `[${count(value.length, 'item')}]`;
  if (isOversize(value)) return `${inMegabytes(value.bytes)}, too large for a template`;
  const line = mask(isObject(value) ? `{${Object.keys(value).slice(0, KEYS_IN_LINE).join(', ')}}` : asText(value));
  const cut = line.length > LINE ? `${line.slice(0, LINE)}…` : line;
  return typeof value === 'string' && line !== MASK ? JSON.stringify(cut) : cut;
}

function entriesOf(value: Json | undefined): [string, Json][] {
  if (Array.isArray(value) && value.length > 0)
    return [...Object.entries(value.slice(0, MOST_ITEMS)), ['length', value.length]];
  if (!isObject(value) || isOversize(value)) return [];
  const names = Object.keys(value).filter((name) => !name.startsWith('$baton'));
  return [
    ...names.slice(0, MOST_KEYS),
    ...Object.keys(printedOutputs).filter((name) => isPrinted(value, name)),
  ].flatMap((name) => {
    const item = memberOf(value, name);
    return item === undefined ? [] : [[name, item]];
  });
}

function memberOf(parent: Json | undefined, name: string): Json | undefined {
  return isPrinted(parent, name) ? readPrinted(parent as JsonObject, name) : member(parent, name === '*' ? 0 : name);
}

/** The members of the value at a path. A computed name, which is `*`, stands for the first item of a list. */
export function sampleMembers({ values, mask }: Samples, [root, ...names]: string[]): Sample[] {
  const top = root === 'steps' ? values.step(names.shift()!) : values[root as 'run' | 'inputs' | 'previous'];
  const value = names.reduce<Json | undefined>(memberOf, top);
  return entriesOf(value).map(([name, item]) => ({
    name: mask(name),
    text: lineOf(item, mask),
    opens: entriesOf(item).length > 0,
  }));
}
