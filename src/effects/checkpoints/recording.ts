import { unlessAborted } from '../../system/unless-aborted.ts';
import type { EffectContext, Resource } from '../context.ts';
import { finishLost, FolderRecorder, type Site } from './folder-recorder.ts';

/** A recorder's copy of the index is large, so it is kept only while steps follow one another. */
const IDLE_MS = 60_000;

class Recorders implements Resource {
  private readonly all = new Map<string, { recorder: FolderRecorder; users: number; idle?: NodeJS.Timeout }>();
  recovering = Promise.resolve();

  borrow(site: Site): { recorder: FolderRecorder; giveBack(): void } {
    const name = `${site.runId} ${site.worktree}`;
    const entry = this.all.get(name) ?? { recorder: new FolderRecorder(site), users: 0 };
    this.all.set(name, entry);
    clearTimeout(entry.idle);
    entry.users++;
    const drop = (): void => {
      this.all.delete(name);
      entry.recorder.close().catch(() => undefined);
    };
    const giveBack = (): void => void (--entry.users === 0 && (entry.idle = setTimeout(drop, IDLE_MS).unref()));
    return { recorder: entry.recorder, giveBack };
  }

  async close(): Promise<void> {
    for (const { idle } of this.all.values()) clearTimeout(idle);
    await Promise.allSettled([...this.all.values()].map(({ recorder }) => recorder.close()));
  }
}

const createRecorders = (): Recorders => new Recorders();

/** Records what `work` changes in each folder, however it ends. Undefined stands for the user's. */
export async function recording<Result>(
  context: EffectContext,
  worktrees: (string | undefined)[],
  work: (context: EffectContext) => Promise<Result>,
): Promise<Result> {
  const { host, runId, key, signal } = context;
  const recorders = host.shared(createRecorders);
  const loans = [...new Set(worktrees)].map((worktree) => recorders.borrow({ host, runId, worktree }));
  const mark = (atWork: boolean): Promise<unknown> =>
    context.offTheClock(Promise.all(loans.map(({ recorder }) => recorder.mark(key, atWork))));
  let [asking, ended] = [0, false];
  // What a person edits while they are asked is theirs.
  const ask: EffectContext['ask'] = async (...question) => {
    if (asking++ === 0) await mark(false);
    try {
      return await context.ask(...question);
    } finally {
      if (--asking === 0 && !ended) await mark(true);
    }
  };
  try {
    await recorders.recovering;
    await unlessAborted(mark(true), signal);
    return await work({ ...context, ask });
  } finally {
    ended = true;
    await mark(false);
    for (const loan of loans) loan.giveBack();
  }
}

/** Never rejects. */
export function recordInterrupted({ host, runId, key }: EffectContext): Promise<void> {
  const recorders = host.shared(createRecorders);
  return (recorders.recovering = recorders.recovering.then(() => finishLost(host, runId, key)).catch(() => undefined));
}
