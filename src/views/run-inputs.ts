import { clipped } from '../model/history/input-leaves.ts';
import { asText, type JsonObject } from '../model/json.ts';
import type { Head, RunSummary } from '../model/run/summary.ts';
import type { Peek } from './output-page.ts';

const [MOST_LISTED, LONGEST_LINE] = [12, 200];

/** What a run is called in a list of several workflows' runs. */
export const runName = ({ workflowId, title }: Pick<RunSummary, 'workflowId' | 'title'>): string =>
  title ? `${workflowId}: ${title}` : workflowId;

/** Such as `main at 3f2a9c1`. */
export function describeHead({ branch, commit }: Head): string {
  return [branch ?? 'no branch', commit?.slice(0, 7)].filter(Boolean).join(' at ');
}

/** A name and a value on one line for each of the first inputs, and how many more there are. */
export function briefInputs(inputs: JsonObject, width: number): { pairs: [string, string][]; more: number } {
  const all = Object.entries(inputs);
  const pairs = all
    .slice(0, MOST_LISTED)
    .map(([name, value]): [string, string] => [clipped(name, width), clipped(asText(value), width) || '""']);
  return { pairs, more: all.length - pairs.length };
}

export function peekLine(value: Peek): string {
  if ('text' in value) return clipped(value.text, LONGEST_LINE) || '""';
  const inside = value.size > 0 ? '…' : '';
  return value.kind === 'list' ? `[${inside}]` : `{${inside}}`;
}

/** Such as `env=prod, payload={…}`. Empty for a run with no inputs. */
export function inputsLine(inputs: Peek): string {
  const pairs = 'entries' in inputs ? inputs.entries.map(([name, value]) => `${name}=${peekLine(value)}`) : [];
  return clipped(pairs.join(', '), LONGEST_LINE);
}
