import { boxIdOfKey } from '../../src/diagram/diagram.ts';
import type { Batch } from '../../src/model/run/events.ts';
import { emptyRun, foldRun, type StepView } from '../../src/model/run/fold-run.ts';
import {
  formatKey,
  isWithin,
  labelOf,
  parentOf,
  parseKey,
  stepKeyOf,
  withoutTries,
  type Key,
} from '../../src/model/run/keys.ts';
import { NO_USAGE, plus, type Usage } from '../../src/model/run/usage.ts';
import type { Focus } from '../../src/vscode/canvas/protocol.ts';
import { editor } from '../connect.ts';
import { host } from '../host.ts';
import { inspect, notify, useCanvas } from '../store.ts';
import { compareWithFile } from './definition.ts';
import { emptyIndex, indexKeys, inLatestTry } from './key-index.ts';
import { useRun } from './run-store.ts';
import { runChooser } from './run-to-show.ts';

let state = emptyRun();
let index = emptyIndex();
/** Settles once the followed run's definition is drawn. */
let drawn: Promise<void> | undefined;
const runToShow = runChooser();
let reading: Promise<void> | undefined;
let behind = false;

const viewsAt = (keys: Iterable<Key> = []): StepView[] => [...keys].map((key) => state.steps.get(key)!);

export const stepAt = (key: Key): StepView | undefined => state.steps.get(key);
export const allViews = (): StepView[] => [...state.steps.values()];
/** Every step of the run that a box stands for: one, or one for each item. */
export const viewsOf = (boxId: string): StepView[] => viewsAt(index.byBox.get(boxId));
export const stepsInside = (key: Key): StepView[] => viewsAt(index.byHolder.get(key));
export const stepsOfLatestTry = (key: Key): StepView[] => viewsAt(inLatestTry(index, key));

/** With what the steps inside it have used. */
export const spentBy = ({ key, usage = NO_USAGE }: StepView): Usage =>
  stepsInside(key).reduce((sum, step) => plus(sum, spentBy(step)), usage);

/** The nearest box round a step, which may have none of its own. */
export function boxHolding(key: Key): string {
  const holder = parentOf(key)?.key;
  return holder === undefined || useCanvas.getState().boxes.has(boxIdOfKey(key)) ? boxIdOfKey(key) : boxHolding(holder);
}

const PRESSING = ['suspended', 'failed', 'running'];

/** Those that most need a look come first. */
export function pressingFirst(views: StepView[]): StepView[] {
  const first = PRESSING.flatMap((status) => views.filter((view) => view.status === status));
  return [...first, ...views.filter(({ status }) => !PRESSING.includes(status))];
}

/** The boxes of an iterator show the item that was chosen, or else each the item that most needs a look. */
function showBox(id: string): void {
  const { shown, chosenKey = '' } = useRun.getState();
  const segments = parseKey(withoutTries(chosenKey));
  const item = formatKey(segments.slice(0, segments.findLastIndex((segment) => segment.item !== undefined) + 1));
  const chosen = item !== '' && id.startsWith(`${boxIdOfKey(item)}/`);
  const views = viewsOf(id).filter(({ key }) => !chosen || isWithin(withoutTries(key), item));
  const [first] = pressingFirst(views);
  if (first) shown.set(id, PRESSING.includes(first.status) ? first : views.at(-1)!);
  else shown.delete(id);
}

function countSpending(batches: Batch[]): void {
  const { spent } = useRun.getState();
  for (const event of batches.flatMap(({ events }) => events)) {
    if (event.type !== 'spent') continue;
    for (let key: Key | undefined = stepKeyOf(event.key); key !== undefined; key = parentOf(key)?.key)
      spent.set(boxIdOfKey(key), plus(spent.get(boxIdOfKey(key)) ?? NO_USAGE, event));
  }
}

async function readBatches(runId: string): Promise<void> {
  const mine = state;
  for (;;) {
    const batches = await host.batches(runId, mine.seq);
    if (mine !== state || batches.length === 0) return;
    countSpending(batches);
    indexKeys(index, foldRun(state, batches)).forEach(showBox);
    useRun.setState({
      status: state.status,
      error: state.error,
      usage: state.usage,
      questions: [...state.questions.values()],
    });
  }
}

async function readRuns(workflowId: string): Promise<void> {
  const runs = await host.runs(workflowId);
  const { runId, status } = useRun.getState();
  const next = runToShow(workflowId, runs, runId !== undefined);
  useRun.setState({ runs });
  // A run that is being watched at work is not taken away.
  if (next && status !== 'running') follow(next.runId, false);
}

async function read(): Promise<void> {
  try {
    // Lets the caller note this reading before it can end.
    await Promise.resolve();
    while (behind) {
      behind = false;
      const workflowId = useCanvas.getState().entry?.id;
      const { runId } = useRun.getState();
      if (runId !== undefined) await readBatches(runId);
      if (workflowId !== undefined) await readRuns(workflowId);
    }
  } catch (error) {
    follow(undefined);
    notify(error);
  } finally {
    reading = undefined;
  }
}

/** Reads what is new. Calls that come meanwhile make one more reading. */
export function catchUp(): Promise<void> {
  behind = true;
  return (reading ??= read());
}

export async function shows(runId: string): Promise<boolean> {
  await catchUp();
  return useRun.getState().runId === runId;
}

/** Only a run that was asked for is drawn `asItRan`: one that starts meanwhile must not take the file from its editor. */
export function follow(runId: string | undefined, asItRan = true): void {
  if (runId === useRun.getState().runId) return;
  state = emptyRun();
  index = emptyIndex();
  editor.setState({ runId });
  useRun.setState(({ runs }) => ({ runs, runId, questions: [], shown: new Map(), spent: new Map() }), true);
  drawn = compareWithFile(asItRan).catch(notify);
  void catchUp();
}

/** Shows one step of the run in the inspector. */
export function reveal(chosenKey: Key): void {
  useRun.setState({ chosenKey });
  for (const id of index.byBox.keys()) showBox(id);
  useRun.setState({});
  inspect(boxHolding(chosenKey));
}

export async function focus({ runId, stepKey, overFile }: Focus): Promise<void> {
  if (runId) follow(runId, !overFile);
  if (!stepKey) return;
  await Promise.all([drawn, catchUp()]);
  const named = stepAt(stepKeyOf(stepKey)) ?? allViews().find(({ key, id }) => [labelOf(key), id].includes(stepKey));
  reveal(named?.key ?? stepKeyOf(stepKey));
}
