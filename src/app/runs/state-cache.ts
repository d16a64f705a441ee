import { LRUCache } from 'lru-cache';
import type { Path } from '../../model/json.ts';
import type { Batch, RunEvent } from '../../model/run/events.ts';
import { emptyRun, foldRun, type RunState, type StepView } from '../../model/run/fold-run.ts';
import { isOfWorktree, labelOf, REMASKED_KEY, stepKeyOf } from '../../model/run/keys.ts';
import type { History, RunRow, StoredBatch, StoredEvent } from '../../store/history.ts';
import { peekAt, type Peek } from '../../views/output-page.ts';

const MOST_BYTES = 64 * 1024 * 1024;
const BATCHES_A_PAGE = 500;

interface Folded {
  state: RunState;
  bytes: number;
}

function withoutOutputs(event: StoredEvent): RunEvent {
  if (event.type === 'stepEnded') return { ...event, from: undefined, output: undefined };
  if (event.type !== 'settled' || !('output' in event.outcome)) return event;
  return { type: 'settled', key: event.key, outcome: { ...event.outcome, output: {} } };
}

/** Whether a person who typed `name` means the step that `key` belongs to. */
export function isNamed(key: string, name: string): boolean {
  return key === name || stepKeyOf(key) === name || labelOf(key) === name;
}

/** Folded runs, kept so that looking again costs only what is new. */
export class RunStateCache {
  private readonly history: History;
  private readonly states: LRUCache<string, Folded>;
  /** What this process has committed of the runs that are awaited, and that is not folded yet. */
  private readonly unfolded = new Map<string, StoredBatch[]>();

  constructor(history: History, mostRuns: number) {
    this.history = history;
    // The newest run always fits, or following a large one would fold it whole at every look.
    const sizeCalculation = ({ bytes }: Folded): number => Math.min(bytes + 1, MOST_BYTES);
    this.states = new LRUCache({ max: Math.max(1, Math.floor(mostRuns)), maxSize: MOST_BYTES, sizeCalculation });
  }

  /** While `work` lasts, what this process writes of the run need not be read back. */
  tracking<Result>(runId: string, work: () => Promise<Result>): Promise<Result> {
    if (!this.unfolded.has(runId)) this.unfolded.set(runId, []);
    return work().finally(() => this.unfolded.delete(runId));
  }

  committed({ runId, batch }: { runId: string; batch?: StoredBatch }): void {
    if (batch) this.unfolded.get(runId)?.push(batch);
  }

  state(row: RunRow): RunState {
    const { state, bytes } = this.states.get(row.id) ?? { state: emptyRun(), bytes: 0 };
    const batches = this.batchesAfter(row, state.seq);
    const isOutdated = batches.some(({ events }) => events[0]?.type === 'secrets' && events[0].key === REMASKED_KEY);
    return isOutdated
      ? this.fold(row, emptyRun(), 0, this.history.batches(row, 0))
      : this.fold(row, state, bytes, batches);
  }

  private fold(row: RunRow, state: RunState, bytes: number, batches: StoredBatch[]): RunState {
    foldRun(state, batches);
    if (state.status === 'pending' && row.status !== 'pending') state.status = 'running';
    this.states.set(row.id, { state, bytes: batches.reduce((sum, batch) => sum + batch.bytes, bytes) });
    return state;
  }

  step(row: RunRow, name: string): StepView | undefined {
    const { steps } = this.state(row);
    const all = (): StepView[] => [...steps.values()];
    return (
      steps.get(name) ??
      all().find(({ key }) => isNamed(key, name)) ??
      all().findLast(({ key, id }) => id === name && !isOfWorktree(key))
    );
  }

  peek(row: RunRow, name: string, path: Path, from: number): Peek | undefined {
    return peekAt(this.step(row, name)?.output, path, from);
  }

  batches(row: RunRow, seq: number): Batch[] {
    const batches = this.history.batches(row, seq, BATCHES_A_PAGE);
    return batches.map(({ seq, at, events }) => ({
      seq,
      at,
      events: events.filter(({ type }) => type !== 'secrets').map(withoutOutputs),
    }));
  }

  /** The database fills every gap in what was heard, since another process may have had the run in between. */
  private batchesAfter(row: RunRow, seq: number): StoredBatch[] {
    let all: StoredBatch[] = [];
    for (const batch of this.unfolded.get(row.id)?.splice(0) ?? []) {
      const gap = batch.seq - seq - 1;
      if (gap < 0) continue;
      if (gap > 0) all = all.concat(this.history.batches(row, seq, gap));
      all.push(batch);
      seq = batch.seq;
    }
    return all.at(-1)?.events.at(-1)?.type === 'ended' ? all : all.concat(this.history.batches(row, seq));
  }
}
