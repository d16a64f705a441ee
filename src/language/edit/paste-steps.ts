import { asText, isObject, member, type Json, type JsonObject, type Path } from '../../model/json.ts';
import { idOf, recordOf } from '../../model/steps/registry.ts';
import { stepsNamedBy } from '../../model/workflow/graph.ts';
import { parseDocument } from '../parse/parse-document.ts';
import { checkContainer, setWaits, waitsOf } from './dependencies.ts';
import { follow, type Note } from './follow.ts';
import { groupOf, putIn, selectionOf } from './groups.ts';
import type { Intent } from './intent.ts';
import { orderIn, orderScripts } from './keep-order.ts';
import { readingOf, type Finder, type Reading } from './reads.ts';
import { refusal } from './refusal.ts';
import { renameSteps } from './rename-step.ts';
import { ancestry, isLone, scopesOf, type Scoped } from './scopes.ts';
import { inheritSecrets } from './secret-paths.ts';
import { allIds, idMaker, indexesOfSteps, stepsAt } from './step-lists.ts';
import type { Draft } from './text/draft.ts';
import { sameJson } from './text/same-json.ts';
import { writtenSteps } from './written-steps.ts';

export function pasteSteps(draft: Draft, { list, text, after }: Extract<Intent, { kind: 'pasteSteps' }>): Note {
  checkContainer(draft.value, list);
  const present = stepsAt(draft.value, list);
  const at = after?.length ? Math.max(...indexesOfSteps(present, after)) + 1 : present.length;
  const lead = after ?? present.slice(-1).map(idOf);
  const steps = stepsIn(draft, text);
  const make = idMaker(new Set([...allIds(draft.value), ...allIds({ steps })]));
  for (const step of steps) step.id ??= make(asText(step.type!));
  const group = groupOf(steps, (index) => waitsOf(steps, index));
  giveFreeIds(draft, steps);
  const below = present[at] === undefined ? undefined : waitsOf(present, at);
  putIn(draft, list, at, group, lead);
  const strays = straysOf(draft, steps);
  const note = follow(strays, strays.scopes);
  // A step that reads the last of them waits for `lead` through it.
  const isLed = stepsNamedBy(present[at + steps.length]).includes(idOf(steps.at(-1))) && sameJson(below, lead);
  if (below && !isLed) setWaits(draft, list, at + steps.length, below);
  orderScripts(strays, strays.scopes, orderIn(draft));
  return note;
}

/** The paths that a cut left leading nowhere, both to the pasted steps and in them. */
function straysOf(draft: Draft, steps: Json[]): Reading {
  const scopes = scopesOf(draft.value);
  const pasted = new Set<Json>(steps);
  const isPasted = (one: Scoped): boolean => ancestry(one).some(({ step }) => pasted.has(step));
  const byId = new Map([...scopes.values()].flatMap((one) => (isLone(one) ? [] : [[one.id, one] as const])));
  const find: Finder = (reader, id) => {
    const found = byId.get(id);
    return found && isPasted(found) !== isPasted(reader) ? found : undefined;
  };
  return { scopes, sites: [], reads: readingOf(scopes, find).reads.filter(({ stray }) => stray) };
}

/** No other line changes, so a step with no `after` right below the originals comes to follow the copies. */
export function duplicateSteps(draft: Draft, paths: Path[]): void {
  const byList = new Map(paths.map((path): [string, Path[]] => [JSON.stringify(path.slice(0, -1)), []]));
  for (const path of paths) byList.get(JSON.stringify(path.slice(0, -1)))!.push(path);
  // The deepest go first, while the paths of their lists are still valid.
  for (const some of [...byList.values()].sort((a, b) => b[0]!.length - a[0]!.length)) {
    const { list, indexes, steps } = selectionOf(draft.value, some);
    const scopes = list.length > 1 ? scopesOf(draft.value) : undefined;
    const copies = steps.map((step) => {
      const copy = draft.track(step) as JsonObject;
      if (scopes) inheritSecrets(copy, scopes.get(step)!);
      draft.written.set(copy, draft.written.get(step)!);
      draft.written.delete(step);
      return copy;
    });
    const all = stepsAt(draft.value, list);
    const group = groupOf(copies, (index) => waitsOf(all, indexes[index]!));
    giveFreeIds(draft, copies);
    putIn(draft, list, indexes.at(-1)! + 1, group, [idOf(steps.at(-1))]);
  }
}

function giveFreeIds(draft: Draft, steps: JsonObject[]): void {
  const inFile = allIds(draft.value);
  const make = idMaker(new Set([...inFile, ...allIds({ steps })]));
  const scopes = scopesOf({ steps });
  const clashing = [...scopes.values()].filter((one) => !isLone(one) && inFile.has(one.id));
  renameSteps({ steps }, scopes, new Map(clashing.map(({ step, id }) => [step, make(id)])));
}

/** A text that is one step, as a list of that step. */
function asList(text: string, step: Json): string {
  const listed = text.replace(/^((?:\s*#.*\n|\s*\n)*)([^]*)/, (_, above: string, rest: string) => {
    return `${above}- ${rest.replace(/\n(?=.)/g, '\n  ')}`;
  });
  return sameJson([step], parseDocument(listed, 'yaml').value) ? listed : text;
}

/** The text may be a list of steps, one step or a whole workflow. */
function stepsIn(draft: Draft, text: string): JsonObject[] {
  const { value = null, errors } = parseDocument(text, 'yaml');
  const found = member(value, 'steps') ?? value;
  if (errors[0] || [found].flat().length === 0 || ![found].flat().every((step) => isObject(step) && recordOf(step))) {
    const cause = errors[0] ? ` ${errors[0].message}` : '';
    throw refusal(`The clipboard holds no steps.${cause} Copy steps from a canvas, or as YAML with a "type" for each.`);
  }
  const listed = isObject(value) && found === value ? asList(text, value) : text;
  const steps = [draft.track(found)].flat() as JsonObject[];
  const within = found === value ? [] : ['steps'];
  const paths = Array.isArray(found) || listed !== text ? steps.map((_, index) => [...within, index]) : [within];
  writtenSteps(listed, 'yaml', paths, true).forEach((written, index) => draft.written.set(steps[index]!, written));
  return steps;
}
