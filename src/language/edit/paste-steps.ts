import { asText, isObject, member, type JsonObject, type Path } from '../../model/json.ts';
import { idOf, recordOf } from '../../model/steps/registry.ts';
import { parseDocument, type Format } from '../parse/parse-document.ts';
import { checkContainer, setWaits, waitsOf } from './dependencies.ts';
import type { Intent } from './intent.ts';
import { refusal } from './refusal.ts';
import { renameStep } from './rename-step.ts';
import { commentsOfSteps, withComments } from './step-comments.ts';
import { allIds, allLists, freeId, indexOfStep, stepsAt } from './step-lists.ts';
import { Draft } from './text/draft.ts';

type Paste = Extract<Intent, { kind: 'pasteSteps' }>;

export function pasteSteps(draft: Draft, { list, text, after }: Paste): void {
  checkContainer(draft.value, list);
  const present = stepsAt(draft.value, list);
  for (const id of after ?? []) indexOfStep(present, id);
  const first = present.length;
  const lead = after ?? present.slice(-1).map(idOf);
  const steps = withFreeIds(stepsIn(text), allIds(draft.value));
  const pasted = new Set(steps.map(idOf));
  steps.forEach((value, index) => draft.apply({ op: 'insert', path: list, index: first + index, value }));
  for (const index of steps.keys()) {
    const waits = waitsOf(steps, index).filter((id) => pasted.has(id));
    setWaits(draft, list, first + index, waits.length > 0 ? waits : lead);
  }
}

/** Gives the steps that have just been pasted into `file` the comments that they have in the clipboard. */
export function withPastedComments(file: string, format: Format, { list, text }: Paste): string {
  const { value } = parseDocument(text, 'yaml');
  const listPath: Path = member(value, 'steps') ? ['steps'] : [];
  const steps = member(value, 'steps') ?? value;
  const paths = Array.isArray(steps) ? steps.map((_, index) => [...listPath, index]) : [listPath];
  const comments = commentsOfSteps(text, 'yaml', paths, true);
  if (comments.flat().length === 0) return file;
  const first = stepsAt(parseDocument(file, format).value!, list).length - comments.length;
  return withComments(
    file,
    format,
    comments.map((_, index) => [...list, first + index]),
    comments,
  );
}

/** The text may be a list of steps, one step or a whole workflow. */
function stepsIn(text: string): JsonObject[] {
  const { value = null, errors } = parseDocument(text, 'yaml');
  const steps = [member(value, 'steps') ?? value].flat();
  if (!errors[0] && steps.length > 0 && steps.every((step) => isObject(step) && recordOf(step))) {
    return steps as JsonObject[];
  }
  const cause = errors[0] ? ` ${errors[0].message}` : '';
  throw refusal(`The clipboard holds no steps.${cause} Copy steps from a canvas, or as YAML with a "type" for each.`);
}

function withFreeIds(steps: JsonObject[], inFile: Set<string>): JsonObject[] {
  const taken = new Set([...inFile, ...allIds({ steps })]);
  const claim = (wanted: string): string => {
    const id = freeId(wanted, taken);
    taken.add(id);
    return id;
  };
  const named = steps.map((step) => (step.id === undefined ? { id: claim(asText(step.type!)), ...step } : step));
  const draft = new Draft({ steps: named });
  for (const { path, step } of allLists(draft.value).flat()) {
    if (typeof path.at(-1) !== 'number') continue;
    const [list, id] = [path.slice(0, -1), idOf(step)];
    renameStep(draft, list, id, inFile.has(id) ? claim(id) : id);
  }
  return stepsAt(draft.value, ['steps']) as JsonObject[];
}
