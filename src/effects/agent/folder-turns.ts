import { randomUUID } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { shortId } from '../../model/run/summary.ts';
import { withLock } from '../../system/folder-lock.ts';
import { isInside, realPath } from '../../system/paths.ts';
import { identify, livenessOf, type ProcessIdentity } from '../../system/process-identity.ts';
import type { EffectContext } from '../context.ts';

const POLL_MS = 200;

/** An agent that writes in a folder, or waits to. Each is a file in Baton's home, which all its processes read. */
interface Claim {
  runId: string;
  folder: string;
  process: ProcessIdentity;
  /** Its place in the queue. */
  number: number;
  writes: boolean;
}

/** A claim that is gone, half written or of a dead process is none. */
function claimsIn(store: string): Claim[] {
  return readdirSync(store).flatMap((name) => {
    try {
      const claim = JSON.parse(readFileSync(join(store, name), 'utf8')) as Claim;
      if (livenessOf(claim.process) !== 'dead') return claim;
    } catch {
      // It is removed below.
    }
    rmSync(join(store, name), { force: true });
    return [];
  });
}

/** Runs come in the order in which they asked, but one that is writing already never waits for one that waits for it. */
function aheadOf(own: Claim, claims: Claim[]): Claim | undefined {
  const near = claims.filter(({ folder }) => isInside(folder, own.folder) || isInside(own.folder, folder));
  const others = near.filter(({ runId }) => runId !== own.runId);
  const isWriting = near.some(({ runId, writes }) => writes && runId === own.runId);
  return (
    others.find(({ writes }) => writes) ?? (isWriting ? undefined : others.find(({ number }) => number < own.number))
  );
}

/** Does `work` once no agent of another run writes in `directory`, above it or below it. The wait is not on the try's clock. */
export async function inTurn<Value>(
  context: EffectContext,
  directory: string,
  work: () => Promise<Value>,
): Promise<Value> {
  const { host, runId, signal } = context;
  const store = join(host.home, 'writers');
  const file = join(store, randomUUID());
  mkdirSync(store, { recursive: true, mode: 0o700 });
  let own: Claim | undefined;

  function ask(): Promise<Claim | undefined> {
    // An agent that starts a run waits for it, so that run must not wait for the agent.
    const claims = claimsIn(store).filter((claim) => String(claim.process.pid) !== host.env.BATON_AGENT_OF);
    const number = Math.max(0, ...claims.map((claim) => claim.number)) + 1;
    own ??= { runId, folder: realPath(directory), process: identify(process.pid), number, writes: false };
    const ahead = aheadOf(own, claims);
    writeFileSync(file, JSON.stringify({ ...own, writes: !ahead }));
    return Promise.resolve(ahead);
  }
  const tryTurn = (): Promise<Claim | undefined> => withLock(`${store}.lock`, ask, signal);

  async function wait(first: Claim): Promise<void> {
    const log = context.openLog();
    let named: string | undefined;
    for (let ahead: Claim | undefined = first; ahead; ahead = await tryTurn()) {
      if (ahead.runId !== named) {
        named = ahead.runId;
        log(
          `Waiting for run ${shortId(named)}, whose agent writes in ${ahead.folder}. Runs with a worktree need not wait.\n`,
        );
        context.hold({ why: 'turn', runId: named });
      }
      await sleep(POLL_MS, undefined, { signal });
    }
    context.hold(undefined);
  }

  try {
    const ahead = await tryTurn();
    if (ahead) await context.offTheClock(wait(ahead));
    return await work();
  } finally {
    rmSync(file, { force: true });
  }
}
