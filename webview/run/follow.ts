import { boxIdOfKey, START } from '../../src/diagram/diagram.ts';
import type { Batch } from '../../src/model/run/events.ts';
import type { StepView } from '../../src/model/run/fold-run.ts';
import {
  formatKey,
  isOfWorktree,
  isWithin,
  labelOf,
  parentOf,
  parseKey,
  stepKeyOf,
  withoutTries,
  withParents,
  type Key,
} from '../../src/model/run/keys.ts';
import { servicesAmong } from '../../src/model/run/summary.ts';
import { NO_USAGE, plus } from '../../src/model/run/usage.ts';
import { statusOfStep, type ShownStatus } from '../../src/views/labels.ts';
import { rankedStatusOf } from '../../src/views/phases.ts';
import { RunTree } from '../../src/views/run-tree.ts';
import { heldWords } from '../../src/views/waiting-words.ts';
import type { Focus } from '../../src/vscode/canvas/protocol.ts';
import { editor } from '../connect.ts';
import { host } from '../host.ts';
import { inspect, notify, useCanvas } from '../store.ts';
import { BoxIndex } from './box-index.ts';
import { compareWithFile } from './definition.ts';
import { useRun } from './run-store.ts';
import { runChooser } from './run-to-show.ts';

let tree = new RunTree();
let index = new BoxIndex(tree);
/** Settles once the followed run's definition is drawn. */
let drawn: Promise<void> | undefined;
const runToShow = runChooser();
let reading: Promise<void> | undefined;
let behind = false;
/** A step has ended since the run's artifacts were read, so there may be others. */
let hasLeftMore = false;
let waiting: Key[] = [];

/** The run that the page follows. */
export const runTree = (): RunTree => tree;
export const shownStatus = (step: StepView): ShownStatus => statusOfStep(step, tree);
/** Every step of the run that a box stands for: one, or one for each item. */
export const viewsOf = (boxId: string): StepView[] => [...(index.byBox.get(boxId) ?? [])].map((key) => tree.at(key)!);

/** The nearest box that contains a step, which may have no box of its own. */
export function boxContaining(key: Key): string {
  if (key === START) return START;
  const parent = parentOf(key)?.key;
  if (parent === undefined && isOfWorktree(key)) return START;
  return parent === undefined || useCanvas.getState().boxes.has(boxIdOfKey(key))
    ? boxIdOfKey(key)
    : boxContaining(parent);
}

const URGENT = ['suspended', 'failed', 'running', 'partial'];

/** Sorts the steps that most need attention first. */
export function pressingFirst(views: StepView[]): StepView[] {
  const first = URGENT.flatMap((status) => views.filter((view) => rankedStatusOf(view) === status));
  return [...first, ...views.filter((view) => !URGENT.includes(rankedStatusOf(view)))];
}

/** The innermost item of an iterator that a step is in, without tries. Empty where it is in none. */
function itemAround(key: Key): Key {
  const inItem = withParents(key).find((each) => {
    const parent = parentOf(each);
    return parent?.item !== undefined && !tree.isRepeat(parent.key);
  });
  return inItem ? formatKey(parseKey(withoutTries(inItem)).slice(0, -1)) : '';
}

/** The boxes of an iterator show the item that was chosen, or else each the item that most needs attention. */
function showBox(id: string): void {
  const { shown, cases, chosenKey = '' } = useRun.getState();
  const item = itemAround(chosenKey);
  const chosen = item !== '' && id.startsWith(`${boxIdOfKey(item)}/`);
  const views = viewsOf(id).filter(({ key }) => !chosen || isWithin(withoutTries(key), item));
  const [first] = pressingFirst(views);
  if (first) shown.set(id, URGENT.includes(rankedStatusOf(first)) ? first : views.at(-1)!);
  else shown.delete(id);
  // A branch that has completed without a case has chosen too.
  const decided = views.filter(({ detail }) => detail?.case !== undefined);
  if (decided.length > 0) cases.set(id, new Set(decided.map(({ detail }) => detail?.case ?? undefined)));
  else cases.delete(id);
}

export const roundOnShow = (repeat: Key): number => index.roundOnShow(repeat);
export const childrenOnShow = (key: Key): StepView[] => index.childrenOnShow(key);

/** Has the boxes in a repeat, and the inspector, show another of its rounds. */
export function showRound(repeat: Key, round: number): void {
  const { chosenKey } = useRun.getState();
  if (chosenKey !== undefined && chosenKey !== repeat && isWithin(chosenKey, repeat))
    useRun.setState({ chosenKey: repeat });
  index.showRound(repeat, round).forEach(showBox);
  useRun.setState({});
}

function countSpending(batches: Batch[]): void {
  const { spent } = useRun.getState();
  for (const event of batches.flatMap(({ events }) => events)) {
    if (event.type !== 'spent') continue;
    for (const key of withParents(stepKeyOf(event.key)))
      spent.set(boxIdOfKey(key), plus(spent.get(boxIdOfKey(key)) ?? NO_USAGE, event));
  }
}

async function readBatches(runId: string): Promise<void> {
  const mine = tree;
  const { state } = mine;
  for (;;) {
    const batches = await host.batches(runId, state.seq);
    if (mine !== tree || batches.length === 0) return;
    countSpending(batches);
    const changed = tree.add(batches);
    index.update(changed).forEach(showBox);
    hasLeftMore ||= batches.some(({ events }) => events.some(({ type }) => type === 'stepEnded' || type === 'detail'));
    waiting = [...new Set([...waiting, ...changed])].filter((key) => heldWords(tree.at(key)!));
    const services = servicesAmong([...changed].map((key) => tree.at(key)!));
    useRun.setState({
      ...(Object.keys(services).length > 0 && { services: { ...useRun.getState().services, ...services } }),
      held: state.held,
      cancelling: state.cancelling,
      heldStep: waiting[0] === undefined ? undefined : tree.at(waiting[0]),
      status: state.status,
      error: state.error,
      failures: state.failures,
      usage: state.usage,
      questions: [...state.questions.values()],
    });
  }
}

/** Only a run that came by itself, and that leaves nothing to read or do, makes way for a newer one. */
function isAttended(): boolean {
  const { runId, status, isChosen } = useRun.getState();
  const { inspected, timeline } = useCanvas.getState();
  return runId !== undefined && Boolean(isChosen || status !== 'completed' || inspected || timeline);
}

async function readRuns(workflowId: string): Promise<void> {
  const runs = await host.runs(workflowId);
  const { runId } = useRun.getState();
  const next = runToShow(workflowId, runs, runId !== undefined);
  useRun.setState({ runs });
  if (!next || next.runId === runId) return;
  if (isAttended()) return useRun.setState({ offered: next.runId });
  follow(next.runId, false);
  useRun.setState({ isChosen: false });
}

/** An ended run's worktrees may be merged or discarded from anywhere, and its journal says nothing of that. */
async function readLeft(runId: string): Promise<void> {
  if (!hasLeftMore && tree.state.endedAt === undefined) return;
  hasLeftMore = false;
  const left = await host.leftBy(runId);
  const now = useRun.getState();
  if (now.runId === runId && JSON.stringify(left) !== JSON.stringify(now.left)) useRun.setState({ left });
}

async function read(): Promise<void> {
  try {
    // Lets the caller store this promise before it can settle.
    await Promise.resolve();
    while (behind) {
      behind = false;
      const workflowId = useCanvas.getState().entry?.id;
      const { runId } = useRun.getState();
      if (runId !== undefined) await readBatches(runId);
      if (workflowId !== undefined) await readRuns(workflowId);
      if (runId !== undefined && runId === useRun.getState().runId) await readLeft(runId);
    }
  } catch (error) {
    follow(undefined);
    notify(error);
  } finally {
    reading = undefined;
  }
}

/** Reads the run's new events. Calls that come meanwhile are coalesced into one more read. */
export function catchUp(): Promise<void> {
  behind = true;
  return (reading ??= read());
}

export async function shows(runId: string): Promise<boolean> {
  await catchUp();
  return useRun.getState().runId === runId;
}

/** Only a run that the person chose is drawn `asItRan`: one that starts meanwhile must not make the canvas read-only. */
export function follow(runId: string | undefined, asItRan = true): void {
  if (runId === useRun.getState().runId) return useRun.setState({ isChosen: true });
  tree = new RunTree();
  index = new BoxIndex(tree);
  waiting = [];
  hasLeftMore = true;
  editor.setState({ runId });
  useRun.setState(
    ({ runs }) => ({
      runs,
      runId,
      isChosen: true,
      questions: [],
      services: {},
      shown: new Map(),
      cases: new Map(),
      spent: new Map(),
    }),
    true,
  );
  drawn = compareWithFile(asItRan).catch(notify);
  void catchUp();
}

/** Shows one step of the run in the inspector. */
export function reveal(chosenKey: Key): void {
  useRun.setState({ chosenKey });
  for (const { key, item } of withParents(chosenKey)
    .flatMap((each) => parentOf(each) ?? [])
    .reverse())
    if (item !== undefined && tree.isRepeat(key)) index.showRound(key, item + 1);
  for (const id of index.byBox.keys()) showBox(id);
  useRun.setState({});
  inspect(boxContaining(chosenKey));
}

export async function focus({ runId, stepKey, overFile }: Focus): Promise<void> {
  if (runId) follow(runId, !overFile);
  if (!stepKey) return;
  await Promise.all([drawn, catchUp()]);
  if (stepKey === START) return reveal(START);
  const named = tree.at(stepKeyOf(stepKey)) ?? tree.all().find(({ key, id }) => [labelOf(key), id].includes(stepKey));
  reveal(named?.key ?? stepKeyOf(stepKey));
}
