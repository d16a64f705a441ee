import type { Batch } from '../../model/run/events.ts';
import type { Key } from '../../model/run/keys.ts';
import type { Effect } from '../../model/steps/effect.ts';
import { stepRecords } from '../../model/steps/registry.ts';
import type { Replayed } from './replay-stored.ts';

/** A file's times come from a clock that may be this far behind the journal's. */
export const COARSE_CLOCK_MS = 10;

const NAMES_GIT = /(?<![\w.-])(git|gh)\s/;

export type Span = { from: number; to: number };

/** When each effect, timer and question of a run was open. One whose process was lost ends where the journal fell silent. */
export function spansOf(batches: readonly Batch[]): Map<Key, Span> {
  const spans = new Map<Key, Span>();
  const open = new Map<Key, Span>();
  let previous = 0;
  for (const { at, events } of batches) {
    for (const event of events)
      if (event.type === 'began') {
        const span = { from: at, to: at };
        spans.set(event.key, span);
        open.set(event.key, span);
      } else if (event.type === 'settled') {
        const span = open.get(event.key);
        if (span && event.outcome.status !== 'interrupted') span.to = at;
        open.delete(event.key);
      } else if (event.type === 'status' && event.idleMs !== undefined)
        for (const span of open.values()) span.to = Math.max(span.from, previous);
    previous = at;
  }
  return spans;
}

/** Whether an effect may change files. An `eval` does so only through the steps that it returns. */
export function mayWrite(effect: Effect): boolean {
  if (effect.type === 'service') return true;
  return effect.type !== 'eval' && effect.type in stepRecords && recordOf(effect).writes(effect);
}

const recordOf = ({ type }: Effect): (typeof stepRecords)['shell'] => stepRecords[type as 'shell'];

function writesIn(effect: Effect, worktree: string | undefined): boolean {
  if (worktree !== undefined) return mayWrite(effect) || ['openWorktree', 'closeWorktree'].includes(effect.type);
  return mayWrite(effect) && !effect.place?.worktree && !(effect.type === 'agent' && effect.worktree);
}

/** The journal's times are rounded down. */
const isIn = ({ from, to }: Span, time: number): boolean => time >= from - COARSE_CLOCK_MS && time < to + 1;

/** The times at which a run's own steps may have written in one of its folders. */
export class OwnWrites {
  private readonly spans: Span[] = [];

  private readonly writers: (Span & { isCommand: boolean; mayUseGit: boolean })[] = [];
  private readonly failedCommands: Span[] = [];

  constructor(
    { effects, outcomes }: Pick<Replayed, 'effects' | 'outcomes'>,
    spans: Map<Key, Span>,
    worktree: string | undefined,
  ) {
    const done = new Set(outcomes.flatMap(({ key, outcome }) => (outcome.status === 'done' ? key : [])));
    for (const [key, { from, to }] of spans) {
      const [effect, last] = [effects.get(key), this.spans.at(-1)];
      if (!effect || !writesIn(effect, worktree)) continue;
      const isCommand = effect.type === 'shell' || effect.type === 'service';
      if (isCommand && !done.has(key)) this.failedCommands.push({ from, to });
      const mayUseGit = isCommand
        ? effect.command.some((piece) => typeof piece === 'string' && NAMES_GIT.test(piece))
        : effect.type !== 'file';
      this.writers.push({ from, to, isCommand, mayUseGit });
      if (last && from <= last.to) last.to = Math.max(last.to, to);
      else this.spans.push({ from, to });
    }
  }

  covers(time: number): boolean {
    return this.spans.some((span) => isIn(span, time));
  }

  /** A command that names git was at work then, or a step that may run any. */
  mayUseGitAt(time: number): boolean {
    return this.writers.some((writer) => writer.mayUseGit && isIn(writer, time));
  }

  /** A command that failed or was cancelled was at work then, and no step whose job is to edit. People mend while tests run. */
  mayBeOthers(time: number): boolean {
    return this.failedCommands.some(
      ({ from, to }) =>
        time > from + 1 &&
        time < to + 1 &&
        !this.writers.some((other) => isIn(other, time) && (!other.isCommand || other.from >= to)),
    );
  }

  beginWithin({ from, to }: Span): boolean {
    return this.spans.some((span) => span.from > from && span.from < to);
  }
}
