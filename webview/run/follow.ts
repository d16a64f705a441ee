import { create } from 'zustand';
import { hasEnded, type Batch, type RunStatus } from '../../src/model/events.ts';
import { emptyRun, foldRun, type OpenQuestion, type StepView } from '../../src/model/fold-run.ts';
import { parentOf, stepKeyOf, type Key } from '../../src/model/keys.ts';
import type { RunSummary } from '../../src/model/run.ts';
import { NO_USAGE, plus, type Usage } from '../../src/model/usage.ts';
import type { Focus } from '../../src/vscode/canvas/protocol.ts';
import { boxIdOfKey } from '../../src/diagram/diagram.ts';
import { editor, host } from '../host.ts';
import { inspect, notify, useCanvas } from '../store.ts';

interface FollowedRun {
  /** The workflow's recent runs, newest first. */
  runs: RunSummary[];
  runId?: string;
  status?: RunStatus;
  error?: string;
  questions: OpenQuestion[];
  /** The step that each box shows. It changes in place; its values are replaced. */
  shown: Map<string, StepView>;
  usage?: Usage;
  /** What each box has used, over all its items and the steps inside it. It changes as `shown` does. */
  spent: Map<string, Usage>;
  /** The item of an iterator's step that was asked for. */
  chosenKey?: Key;
}

export const useRun = create<FollowedRun>(() => ({ runs: [], questions: [], shown: new Map(), spent: new Map() }));

let state = emptyRun();
let keysByBox = new Map<string, Set<Key>>();
/** The runs that were there at the last look. Any other has started since. */
let known: Set<string> | undefined;
let reading: Promise<void> | undefined;
let behind = false;

export function useStepView(boxId: string): StepView | undefined {
  return useRun((run) => run.shown.get(boxId));
}

/** Every step of the run that a box stands for: one, or one for each item. */
export function viewsOf(boxId: string): StepView[] {
  return [...(keysByBox.get(boxId) ?? [])].map((key) => state.steps.get(key)!);
}

/** Of the items that share a box, it shows the one that most needs a look. */
function mostPressing(views: StepView[]): StepView {
  const first = (status: string): StepView | undefined => views.find((view) => view.status === status);
  return first('suspended') ?? first('failed') ?? first('running') ?? views.at(-1)!;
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
    const touched = new Set<string>();
    for (const key of foldRun(state, batches)) {
      const id = boxIdOfKey(key);
      keysByBox.set(id, (keysByBox.get(id) ?? new Set<Key>()).add(key));
      touched.add(id);
    }
    for (const id of touched) useRun.getState().shown.set(id, mostPressing(viewsOf(id)));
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
  const next = runs.find((run) => (known ? !known.has(run.runId) : runId === undefined && !hasEnded(run.status)));
  known = new Set(runs.map((run) => run.runId));
  useRun.setState({ runs });
  // A run that is being watched at work is not taken away.
  if (next && status !== 'running') follow(next.runId);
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

export function follow(runId: string | undefined): void {
  if (runId === useRun.getState().runId) return;
  state = emptyRun();
  keysByBox = new Map();
  editor.setState({ runId });
  useRun.setState(({ runs }) => ({ runs, runId, questions: [], shown: new Map(), spent: new Map() }), true);
  void catchUp();
}

export function focus({ runId, stepKey }: Focus): void {
  if (runId) follow(runId);
  if (!stepKey) return;
  const chosenKey = stepKeyOf(stepKey);
  useRun.setState({ chosenKey });
  inspect(boxIdOfKey(chosenKey));
}
