import { BatonError } from '../errors.ts';
import { asText, member, type Json, type JsonObject } from '../json.ts';
import { valueOf } from '../templates/evaluate.ts';
import { MASK } from '../templates/render.ts';
import { parseTemplate } from '../templates/template.ts';
import type { Workflow } from '../workflow/workflow.ts';
import { clipped, leavesOf, type Leaf } from './input-leaves.ts';

const [LONGEST_TITLE, LONGEST_VALUE, MOST_PARTS] = [100, 60, 3];

/** The fields that tell one event from another in most senders' payloads, the most telling first. */
const TELLING = [/^(title|subject|summary|message|text)$/i, /^(number|key|identifier|ref)$/i, /^(action|event|type)$/i];

/** A file trigger's run names its files in its `cause`. Any other run has none, and names them once. */
function isSaidElsewhere(name: string, inputs: JsonObject, source: string): boolean {
  if (name === 'changedFile') return source === 'file';
  return name === 'changedFiles' && (source === 'file' || Boolean(inputs.changedFile));
}

const isProse = (text: string): boolean => /\S\s+\S/.test(text.slice(0, LONGEST_VALUE));

function partOf({ path, text }: Leaf): string {
  return (isProse(text) ? '' : `${path.at(-1)}=`) + clipped(text, LONGEST_VALUE);
}

function partsOfPayload(leaves: Leaf[]): Leaf[] {
  const telling = TELLING.flatMap((names) => leaves.find(({ path }) => names.test(path.at(-1)!)) ?? []);
  // An action alone is the same in hundreds of calls.
  return leaves.some(({ path }) => TELLING[0]!.test(path.at(-1)!)) ? telling : [...new Set([...telling, ...leaves])];
}

function automaticTitle({ inputs: declared }: Workflow, inputs: JsonObject, source: string): string {
  const usual = (name: string): Json | undefined => member(member(declared, name), 'default');
  const given = Object.entries(inputs)
    .filter(([name, value]) => usual(name) === undefined || asText(usual(name)!) !== asText(value))
    .filter(([name]) => !isSaidElsewhere(name, inputs, source))
    // What must be given, such as a loop's goal, says more than what has a default.
    .sort(([one], [other]) => Number(usual(one) !== undefined) - Number(usual(other) !== undefined));
  const isShown = ({ text }: Leaf): boolean => text !== MASK && text.trim() !== '';
  const leavesByInput = given.map(([name, value]) => [name, leavesOf({ [name]: value }).filter(isShown)] as const);
  const own = leavesByInput.flatMap(([name, leaves]) => (name === 'payload' ? [] : leaves.slice(0, MOST_PARTS)));
  const payload = partsOfPayload(leavesByInput.find(([name]) => name === 'payload')?.[1] ?? []);
  return [...new Set([...own, ...payload].map(partOf))].slice(0, MOST_PARTS).join(', ');
}

/** A title must not fail a run, so what has no value is left out. */
function writtenTitle(template: string, inputs: JsonObject): string {
  const values = { inputs, env: {}, run: {}, step: () => undefined, lenient: true };
  const texts = parseTemplate(template).parts.map((part) => {
    try {
      return typeof part === 'string' ? part : asText(valueOf(part.expression, values, () => '') ?? '');
    } catch (error) {
      if (error instanceof BatonError) return '';
      throw error;
    }
  });
  return texts.join('').trim();
}

/** What tells a run from the others of its workflow. It may be empty. Give it only inputs that have been masked. */
export function runTitleOf(workflow: Workflow, maskedInputs: JsonObject, source: string): string {
  const written = workflow.title === undefined ? '' : writtenTitle(workflow.title, maskedInputs);
  // Where its values are missing, only the punctuation between them may be left.
  return clipped(/[^\p{P}\s]/u.test(written) ? written : automaticTitle(workflow, maskedInputs, source), LONGEST_TITLE);
}
