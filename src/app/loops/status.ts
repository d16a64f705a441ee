import { BatonError, messageOf } from '../../model/errors.ts';
import type { RunEvent } from '../../model/run/events.ts';
import { isOfLoop } from '../../model/run/keys.ts';
import { shortId } from '../../model/run/summary.ts';
import { loopIdOf, workflowIdOfLoop } from '../../model/steps/loop.ts';
import { hasLoop } from '../../model/workflow/workflow.ts';
import type { RunRow } from '../../store/history.ts';
import type { KeyValueStore } from '../../store/key-value.ts';
import { loopDocument } from '../../views/loop-document.ts';
import { isUnfinished, loopStatuses, type LoopStatus } from '../../views/loop-status.ts';
import { cancelRun, type RunParts } from '../runs/control.ts';
import { clearLoopFiles, writeLoopFiles } from './files.ts';

const RUNS_SEARCHED = 200;
const RUN_ID = /^[\da-f][\da-f-]{3,}$/i;
interface Parts extends RunParts {
  root: string;
  store: KeyValueStore;
  settled(runId: string): Promise<unknown>;
  warn(message: string): void;
}

const resetMark = ({ id }: LoopStatus): string => `loop-reset/${id}`;

/** Loops as the journal has them, and the files that show that. */
export class LoopStates {
  private readonly parts: Parts;
  /** The runs of this process that have a loop, each with the status that its files last got, by loop. */
  private readonly written = new Map<string, string[]>();
  private hasWarned = false;

  constructor(parts: Parts) {
    this.parts = parts;
  }

  /** Writes before the next effect starts, so an agent that reads the files finds its own phase there. */
  committed({ runId, events }: { runId: string; events: RunEvent[] }): void {
    if (!this.written.has(runId) && !events.some((event) => 'key' in event && isOfLoop(event.key))) return;
    if (events.every(({ type }) => type === 'spent' || type === 'noted')) return;
    const { root, history, store } = this.parts;
    try {
      const loops = this.inRun(history.row(runId));
      const [before, now] = [this.written.get(runId), loops.map((loop) => JSON.stringify(loop))];
      this.written.set(runId, now);
      for (const [at, loop] of loops.entries())
        if (now[at] !== before?.[at] && store.get(resetMark(loop)) !== runId) writeLoopFiles(root, loop);
    } catch (error) {
      if (!this.hasWarned) this.parts.warn(`The loop goes on, but its files cannot be written. ${messageOf(error)}`);
      this.hasWarned = true;
    }
    if (events.at(-1)?.type === 'ended') this.written.delete(runId);
  }

  /** The unfinished ones, and then the latest of each other id. */
  list(name?: string): LoopStatus[] {
    const { history } = this.parts;
    const rows = [
      ...history.list({ statuses: ['running', 'suspended'], limit: RUNS_SEARCHED }),
      ...history.list({ limit: RUNS_SEARCHED }),
      ...(name ? history.list({ workflowId: workflowIdOfLoop(name), limit: 1 }) : []),
    ];
    const seen = new Set<string>();
    const loops = [...new Map(rows.map((row) => [row.id, row])).values()].flatMap((row) => {
      const isOutdated = row.ended_at !== null && seen.has(row.workflow_id);
      seen.add(row.workflow_id);
      return isOutdated || !hasLoop(history.workflow(row)) ? [] : this.inRun(row);
    });
    return [...loops.filter(isUnfinished), ...loops.filter((loop) => !isUnfinished(loop))].filter(
      (loop, at, all) =>
        (!name || loop.id === name) && (isUnfinished(loop) || all.findIndex(({ id }) => id === loop.id) === at),
    );
  }

  find(name?: string): LoopStatus {
    const found = this.list(name && loopIdOf(name));
    const [loop, ...others] = found.length === 0 && name && RUN_ID.test(name) ? this.ofRun(name) : found;
    if (!loop) {
      const what = name ? `"${name}" names no loop that has run here.` : 'No loop has run here.';
      throw new BatonError('no-loop', `${what} See "baton loop list".`);
    }
    const rivals = others.filter((other) => isUnfinished(other) && other.runId !== loop.runId);
    if (rivals.length === 0) return loop;
    const names = [loop, ...rivals].map(({ id, runId }) => `${shortId(runId)} (${id})`).join(', ');
    throw new BatonError('several-loops', `Several loops are unfinished. Name the run of one: ${names}.`);
  }

  document(name?: string): string {
    const loop = this.find(name);
    writeLoopFiles(this.parts.root, loop);
    return loopDocument(loop);
  }

  async reset(name?: string): Promise<LoopStatus> {
    const { root, history, store } = this.parts;
    const loop = this.find(name);
    // Another process may drive the run, and would write the files again as it ends.
    await store.set(resetMark(loop), loop.runId);
    if (isUnfinished(loop)) {
      await cancelRun(this.parts, loop.runId);
      await this.parts.settled(loop.runId);
    }
    clearLoopFiles(root, loop);
    return this.inRun(history.row(loop.runId)).findLast(({ id }) => id === loop.id)!;
  }

  private ofRun(runId: string): LoopStatus[] {
    const loops = this.inRun(this.parts.history.row(runId));
    return loops.some(isUnfinished) ? loops.filter(isUnfinished) : loops.reverse();
  }

  private inRun(row: RunRow): LoopStatus[] {
    return loopStatuses(row.id, this.parts.views.state(row));
  }
}
