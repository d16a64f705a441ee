import { valueAt, type Json, type Path } from '../../model/json.ts';
import { dependenciesOf, findCycle } from '../../model/workflow/graph.ts';
import type { PromptTexts } from '../../model/workflow/prompt-files.ts';
import { parseDocument, type Format } from '../parse/parse-document.ts';
import { addCase, casesMoved, removeCase, renameCase } from './cases.ts';
import { addStep, connect, disconnect, removeSteps } from './dependencies.ts';
import { extractSteps, type Extracted } from './extract-steps.ts';
import { putIn } from './groups.ts';
import type { Intent } from './intent.ts';
import { keepingPrompts } from './keep-prompts.ts';
import { droppingPositions, moveSteps } from './layout.ts';
import { noting } from './notes.ts';
import { duplicateSteps, pasteSteps } from './paste-steps.ts';
import { refusal } from './refusal.ts';
import { renameInput } from './rename-input.ts';
import { renameKey, renamesAnswerField } from './rename-key.ts';
import { renameStep } from './rename-step.ts';
import { reorderItems } from './reorder-items.ts';
import { transferSteps, unwrapStep, wrapSteps } from './restructure.ts';
import { rewriteResultPaths, withStepsListed } from './run-step-to-list.ts';
import { withoutComments } from './step-comments.ts';
import { allLists, stepsAt } from './step-lists.ts';
import type { Draft } from './text/draft.ts';
import { outlineOf } from './text/outline.ts';
import { patchText } from './text/patch-text.ts';
import { sameJson } from './text/same-json.ts';
import { Source, type TextEdit } from './text/source.ts';
import { writeSteps } from './write-steps.ts';
import { writtenSteps } from './written-steps.ts';

export interface Change {
  /** The smallest edits that carry out the intent, sorted and not overlapping, with offsets into the text. */
  edits: TextEdit[];
  /** What the person should know of it. */
  note?: string;
  /** A workflow to be made with it, in the same format. */
  created?: { id: string; text: string };
}

/** What carrying out an intent gives, apart from the draft. */
type Outcome = { note?: string; extracted?: Extracted };

export function editsFor(text: string, format: Format, intent: Intent, prompts?: PromptTexts): TextEdit[] {
  return changeFor(text, format, intent, prompts).edits;
}

/** Throws a `BatonError` that says why, if the intent is refused. */
export function changeFor(original: string, format: Format, asked: Intent, prompts: PromptTexts = {}): Change {
  if (asked.kind === 'moveCase')
    return changeFor(original, format, casesMoved(parseDocument(original, format).value ?? null, asked.path, asked.to));
  const reordered =
    asked.kind === 'setField' && Array.isArray(asked.value) && reorderItems(original, format, asked.path, asked.value);
  if (reordered) return { edits: reordered };
  const { text, containers, relisted } = withStepsListed(original, format, listsNeeded(asked));
  const intent = text === original ? asked : withPaths(asked, relisted);
  const paths = stepsTaken(text, format, intent);
  const carryOut = (draft: Draft, containers: Path[] = []): Outcome => {
    const edit = (): Outcome => {
      for (const container of containers) rewriteResultPaths(draft, container);
      return noting(draft, intent, () => checkingCycles(draft, intent));
    };
    return keepingPrompts(
      draft,
      setsFields(intent) && !renamesAnswerField(intent) ? {} : prompts,
      edit,
      ({ extracted }) => extracted?.group.steps ?? [],
    );
  };
  if (text === original && paths.length === 0 && intent.kind !== 'pasteSteps') {
    let note: string | undefined;
    const edits = patchText(text, format, (draft) => void ({ note } = carryOut(draft)));
    return { edits, note };
  }

  const written = writtenSteps(text, format, paths, intent.kind === 'unwrapStep');
  const leaving = intent.kind === 'duplicateSteps' ? [] : written.flatMap(({ comments }) => comments);
  // Other programs may read a JSON file, so one that has no comment gets none.
  const takesComments = format === 'yaml' || outlineOf(text, format).comments.length > 0;
  let outcome!: Outcome & { from: Draft };
  const after = writeSteps(withoutComments(text, leaving), format, takesComments, (draft) => {
    paths.forEach((path, index) => draft.written.set(valueAt(draft.value, path)!, written[index]!));
    outcome = { ...carryOut(draft, containers), from: draft };
  });
  const source = new Source(original);
  source.replace(0, original.length, after);
  const { note, extracted, from } = outcome;
  if (!extracted || intent.kind !== 'extractSteps') return { edits: source.finish(), note };
  const created = writeSteps('', format, takesComments, (draft) => {
    draft.apply({ op: 'set', path: [], value: extracted.head });
    for (const step of extracted.group.steps) draft.written.set(step, from.written.get(step)!);
    putIn(draft, ['steps'], 0, extracted.group, []);
  });
  return { edits: source.finish(), created: { id: intent.id, text: created } };
}

/** Such an intent may change which file a step has. */
function setsFields(intent: Intent): boolean {
  return intent.kind === 'batch' ? intent.intents.some(setsFields) : ['setField', 'renameKey'].includes(intent.kind);
}

/** The steps that must be items of a list, and the bodies that must be lists. */
function listsNeeded(intent: Intent): Path[] {
  if (intent.kind === 'batch') return intent.intents.slice(0, 1).flatMap(listsNeeded);
  if (intent.kind === 'unwrapStep') return [intent.path, [...intent.path, 'runSteps']];
  const adds = intent.kind === 'addStep' || intent.kind === 'pasteSteps' || intent.kind === 'transferSteps';
  return [...('paths' in intent ? intent.paths : []), ...(adds ? [intent.list] : [])];
}

function withPaths(intent: Intent, change: (path: Path) => Path): Intent {
  if (intent.kind === 'unwrapStep') return { ...intent, path: change(intent.path) };
  if (intent.kind === 'transferSteps') return { ...intent, paths: intent.paths.map(change), list: change(intent.list) };
  return 'paths' in intent ? { ...intent, paths: intent.paths.map(change) } : intent;
}

/** The steps whose text goes elsewhere. */
function stepsTaken(text: string, format: Format, intent: Intent): Path[] {
  if (intent.kind === 'batch') return intent.cut ?? [];
  if (intent.kind === 'transferSteps' && sameJson(intent.paths[0]?.slice(0, -1), intent.list)) return [];
  if (intent.kind !== 'unwrapStep') return 'paths' in intent ? intent.paths : [];
  const body = [...intent.path, 'runSteps'];
  return stepsAt(parseDocument(text, format).value ?? null, body).map((_, index) => [...body, index]);
}

function checkingCycles(draft: Draft, intent: Intent): Outcome {
  // A file that already has cycles stays editable, so that they can be fixed.
  const before = cyclesOf(draft.value);
  const outcome = applyWhole(draft, intent);
  const after = cyclesOf(draft.value);
  const cycle = after.length > before.length && after.find((found) => !before.includes(found));
  if (cycle) throw refusal(`These steps would wait for each other: ${cycle}. Remove one of the connections first.`);
  return outcome;
}

function applyWhole(draft: Draft, intent: Intent): Outcome {
  switch (intent.kind) {
    case 'pasteSteps':
      return { note: pasteSteps(draft, intent) };
    case 'transferSteps':
      return { note: transferSteps(draft, intent) };
    case 'wrapSteps':
      return { note: wrapSteps(draft, intent) };
    case 'unwrapStep':
      return { note: unwrapStep(draft, intent) };
    case 'extractSteps':
      return { extracted: extractSteps(draft, intent) };
    case 'duplicateSteps':
      duplicateSteps(draft, intent.paths);
      return {};
    default:
      applyIntent(draft, intent);
      return {};
  }
}

function applyIntent(draft: Draft, intent: Intent): void {
  switch (intent.kind) {
    case 'addStep':
      return addStep(draft, intent);
    case 'connect':
      return connect(draft, intent.list, intent);
    case 'disconnect':
      return disconnect(draft, intent.list, intent);
    case 'reconnect':
      if (intent.old.from === intent.from && intent.old.to === intent.to) return;
      disconnect(draft, intent.list, intent.old);
      return connect(draft, intent.list, intent);
    case 'setField': {
      const { path, value } = intent;
      return draft.apply(value === undefined ? { op: 'remove', path } : { op: 'set', path, value });
    }
    case 'removeSteps':
      return droppingPositions(draft, () => removeSteps(draft, intent.list, intent.ids));
    case 'renameStep':
      return renameStep(draft, intent.list, intent.id, intent.to);
    case 'addCase':
      return addCase(draft, intent.path, intent.id);
    case 'removeCase':
      return removeCase(draft, intent.path);
    case 'renameCase':
      return renameCase(draft, intent.path, intent.to);
    case 'renameKey':
      return renameKey(draft, intent.path, intent.to);
    case 'renameInput':
      return renameInput(draft, intent.name, intent.to);
    case 'moveSteps':
      return moveSteps(draft, intent.positions);
    case 'clearLayout':
      return draft.apply({ op: 'remove', path: ['layout'] });
    case 'batch':
      return intent.intents.forEach((each) => applyIntent(draft, each));
    default:
      throw new Error(`${intent.kind} cannot be a part of a batch.`);
  }
}

/** One cycle for each list that has any, in the direction of the canvas's arrows. */
function cyclesOf(document: Json): string[] {
  return allLists(document).flatMap(
    (list) =>
      findCycle(dependenciesOf(list.map(({ step }) => step)))
        ?.reverse()
        .join(' → ') ?? [],
  );
}
