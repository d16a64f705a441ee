import { asText, member, valueAt, type Json, type Path } from '../../model/json.ts';
import { checkContainer } from './dependencies.ts';
import type { Intent } from './intent.ts';
import { editSites, readingOf, type Read, type Site } from './reads.ts';
import { refusal } from './refusal.ts';
import { scopesOf } from './scopes.ts';
import { takeSecretsAlong } from './secret-paths.ts';
import { isId, stepsAt } from './step-lists.ts';
import type { Draft } from './text/draft.ts';
import type { TextEdit } from './text/source.ts';

const idOfCase = (each: Json | undefined): string => asText(member(each, 'id') ?? '');

/** The cases around the one at `path`. */
function casesAround(document: Json, path: Path): Json[] {
  if (valueAt(document, path) === undefined)
    throw refusal('That case is gone. Check that the file has not changed, and try again.');
  return stepsAt(document, path.slice(0, -1));
}

function checkCaseId(cases: Json[], id: string): void {
  if (!isId(id)) throw refusal('A case needs an id made of letters, digits, "_" and "-", such as "bug".');
  if (cases.map(idOfCase).includes(id)) throw refusal(`There is already a case "${id}". Pick another id.`);
}

export function addCase(draft: Draft, branch: Path, id: string): void {
  const path = [...branch, 'cases'];
  checkContainer(draft.value, path);
  const cases = stepsAt(draft.value, path);
  checkCaseId(cases, id);
  const takesRest = cases.length > 0 && member(cases.at(-1), 'when') === undefined;
  draft.apply({ op: 'insert', path, index: cases.length - Number(takesRest), value: { id } });
}

export function removeCase(draft: Draft, path: Path): void {
  if (casesAround(draft.value, path).length === 1)
    throw refusal('A branch needs a case. Add another first, or delete the branch.');
  takeSecretsAlong(draft.value, stepsAt(draft.value, [...path, 'runSteps']));
  draft.apply({ op: 'remove', path });
}

/** A move as the edit that sets the whole list, which takes each case's comments along. */
export function casesMoved(document: Json, path: Path, to: number): Intent {
  const [cases, from] = [casesAround(document, path), Number(path.at(-1))];
  return { kind: 'setField', path: path.slice(0, -1), value: cases.toSpliced(from, 1).toSpliced(to, 0, cases[from]!) };
}

/** The quoted text that a path is compared with, on either side of it. */
function comparedText({ site: { text }, chain }: Read): Omit<TextEdit, 'text'> | undefined {
  const from = chain.segments.at(-1)!.end;
  const after = /^\s*[!=]==?\s*(['"])([^'"]*)\1/d.exec(text.slice(from))?.indices![2];
  if (after) return { start: from + after[0], end: from + after[1] };
  const before = /(['"])([^'"]*)\1\s*[!=]==?\s*$/d.exec(text.slice(0, chain.start))?.indices![2];
  return before && { start: before[0], end: before[1] };
}

export function renameCase(draft: Draft, path: Path, to: string): void {
  const cases = casesAround(draft.value, path);
  const from = idOfCase(valueAt(draft.value, path));
  if (from === to) return;
  checkCaseId(cases, to);
  const branch = valueAt(draft.value, path.slice(0, -2));
  const reads = readingOf(scopesOf(draft.value)).reads.filter(
    ({ target, chain, count }) => target.step === branch && chain.segments[count]?.name === 'case',
  );
  editSites(
    reads.map((read): [Site, TextEdit[]] => {
      const span = comparedText(read);
      return [read.site, span && read.site.text.slice(span.start, span.end) === from ? [{ ...span, text: to }] : []];
    }),
  );
  draft.apply({ op: 'set', path: [...path, 'id'], value: to });
}
