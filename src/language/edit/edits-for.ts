import type { Json } from '../../model/json.ts';
import { dependenciesOf, findCycle } from '../../model/workflow/graph.ts';
import type { Format } from '../parse/parse-document.ts';
import { addStep, connect, disconnect, removeSteps } from './dependencies.ts';
import type { Intent } from './intent.ts';
import { droppingPositions, moveSteps } from './layout.ts';
import { pasteSteps, withPastedComments } from './paste-steps.ts';
import { refusal } from './refusal.ts';
import { renameInput } from './rename-input.ts';
import { renameStep } from './rename-step.ts';
import { rewriteResultPaths, withStepListed } from './run-step-to-list.ts';
import { withoutComments } from './step-comments.ts';
import { allLists } from './step-lists.ts';
import type { Draft } from './text/draft.ts';
import { patchText } from './text/patch-text.ts';
import { applyEdits, Source, type TextEdit } from './text/source.ts';

/**
 * The smallest edits that carry out an intent, sorted and not overlapping, with offsets into `text`.
 * Throws a `BatonError` that says why, if the intent is refused.
 */
export function editsFor(text: string, format: Format, intent: Intent): TextEdit[] {
  const [first] = intent.kind === 'batch' ? intent.intents : [intent];
  const list = first?.kind === 'addStep' || first?.kind === 'pasteSteps' ? first.list : [];
  const container = list.slice(0, -1);
  const listed = list.at(-1) === 'runSteps' ? withStepListed(text, format, container) : undefined;
  const before = listed ?? (intent.kind === 'batch' && intent.cut ? withoutComments(text, format, intent.cut) : text);
  const prepare = listed === undefined ? undefined : (draft: Draft): void => rewriteResultPaths(draft, container);
  const edits = checkedEdits(before, format, intent, prepare);
  if (before === text && intent.kind !== 'pasteSteps') return edits;

  const after = applyEdits(before, edits);
  const source = new Source(text);
  source.replace(0, text.length, intent.kind === 'pasteSteps' ? withPastedComments(after, format, intent) : after);
  return source.finish();
}

function checkedEdits(text: string, format: Format, intent: Intent, prepare?: (draft: Draft) => void): TextEdit[] {
  return patchText(text, format, (draft) => {
    prepare?.(draft);
    // A file that already has cycles stays editable, so that they can be fixed.
    const before = cyclesOf(draft.value);
    applyIntent(draft, intent);
    const after = cyclesOf(draft.value);
    const cycle = after.length > before.length && after.find((found) => !before.includes(found));
    if (cycle) throw refusal(`These steps would wait for each other: ${cycle}. Remove one of the connections first.`);
  });
}

function applyIntent(draft: Draft, intent: Intent): void {
  switch (intent.kind) {
    case 'addStep':
      return addStep(draft, intent);
    case 'pasteSteps':
      return pasteSteps(draft, intent);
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
    case 'renameKey':
      return draft.apply({ op: 'rename', path: intent.path, to: intent.to });
    case 'renameInput':
      return renameInput(draft, intent.name, intent.to);
    case 'moveSteps':
      return moveSteps(draft, intent.positions);
    case 'clearLayout':
      return draft.apply({ op: 'remove', path: ['layout'] });
    case 'batch':
      return intent.intents.forEach((each) => applyIntent(draft, each));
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
