import { setImmediate as nextTask } from 'node:timers/promises';
import { interpret, type RunStart } from '../engine/interpret.ts';
import { reusableOf } from '../engine/reuse.ts';
import type { Reusable, Runtime } from '../engine/runtime.ts';
import type { JsonObject } from '../model/json.ts';
import type { Outcome, Report } from '../model/run/events.ts';
import type { Key } from '../model/run/keys.ts';
import type { Effect } from '../model/steps/effect.ts';

export interface OfflineReplay {
  reports: Report[];
  outputs: Map<Key, JsonObject>;
  /** The completed steps that have a fingerprint, which a rerun may reuse. */
  finished: Record<Key, Reusable>;
  effects: Map<Key, Effect>;
  /** The approvals that were asked, each with the worktree that it was asked in. */
  approvals: Map<Key, string | undefined>;
}

/**
 * Runs the interpreter as far as known outcomes take it. It touches nothing, and stores nothing.
 * With `foresee`, which loads nested workflows and runs script turns, `start` must be a rerun's plan, and runs to its end.
 */
export async function replayOffline(
  start: RunStart,
  outcomes: readonly { key: Key; outcome: Outcome }[] = [],
  foresee?: (effect: Effect) => Promise<Outcome> | undefined,
): Promise<OfflineReplay> {
  const replay: OfflineReplay = {
    reports: [],
    outputs: new Map(),
    finished: {},
    effects: new Map(),
    approvals: new Map(),
  };
  const open = new Map<Key, (outcome: Outcome) => void>();
  const request = (key: Key): Promise<Outcome> => new Promise((resolve) => open.set(key, resolve));
  const runtime: Runtime = {
    perform(key, effect) {
      replay.effects.set(key, effect);
      return foresee?.(effect) ?? request(key);
    },
    sleep: request,
    receive: request,
    nextWait: request,
    abort() {},
    approving: (key, worktree) => void replay.approvals.set(key, worktree),
    report: (event) => void replay.reports.push(event),
    finished(key, output, print) {
      replay.outputs.set(key, output);
      if (print) replay.finished[key] = reusableOf(print, output);
    },
  };
  const deliver = async (): Promise<void> => {
    for (const { key, outcome } of outcomes) {
      await nextTask();
      open.get(key)?.(outcome);
    }
    await nextTask();
  };
  const interpreting = interpret(start, runtime);
  await (foresee ? interpreting : Promise.race([interpreting, deliver()]));
  return replay;
}
