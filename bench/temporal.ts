import { fork } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client, Connection } from '@temporalio/client';
import { root } from '../scripts/paths.mjs';
import { startTemporal } from '../test/support/temporal.ts';
import { chain, openBench, scratch, sideBySide, type Row, type Suite } from './measure.ts';

type Temporal = Awaited<ReturnType<typeof startTemporal>>;

const [STEPS, ITEMS, SLOTS, SLEEP_SECONDS] = [50, 200, 10, 2];

async function* step(temporal: Temporal): AsyncGenerator<Row> {
  const { address } = temporal;
  const bench = await openBench(temporal.env());
  const path = join(bench.root, 'small.txt');
  writeFileSync(path, 'Small');
  const theirs = fork(join(root, 'bench/bare-temporal/worker.mjs'), [address, 'bare'], { execArgv: [] });
  const ours = await temporal.worker(bench);
  const client = new Client({ connection: await Connection.connect({ address }) });
  const bare = (eager: boolean) => (): Promise<unknown> =>
    client.workflow.execute('chain', { taskQueue: 'bare', workflowId: randomUUID(), args: [STEPS, path, eager] });
  try {
    const steps = bench.job('chain', chain(STEPS, { type: 'file', action: 'read', path }));
    const [baton, eager, queued] = await sideBySide(5, steps, bare(true), bare(false));
    const row = { work: `A step that reads a file, in a chain of ${STEPS}`, baton: baton / STEPS, target: 1.3 };
    yield { ...row, baseline: eager / STEPS, beside: 'a bare activity' };
    // An activity that must reach one checkout cannot be handed straight to the worker that scheduled it.
    yield { ...row, baseline: queued / STEPS, beside: 'a bare activity that goes through a queue' };
  } finally {
    theirs.kill('SIGKILL');
    await Promise.all([bench.app.close(), client.connection.close(), ours.stop()]);
  }
}

async function* fans(temporal: Temporal): AsyncGenerator<Row> {
  const bench = await openBench(temporal.env());
  const fan = (id: string, count: number, seconds: number): (() => Promise<void>) => {
    const runStep = { type: 'shell', command: `sleep ${seconds}` };
    const items = [...Array(count).keys()];
    return bench.job(id, [{ id: 'all', type: 'iterator', items, concurrency: count, spread: true, runStep }]);
  };
  const [warmUp, measured] = [fan('warm', 4 * SLOTS, 0.2), fan('fan', ITEMS, SLEEP_SECONDS)];
  let workers = 0;
  async function timeOn(count: number): Promise<number> {
    for (; workers < count; workers++) await temporal.worker(bench, { slots: SLOTS, cwd: scratch() });
    await warmUp();
    const start = performance.now();
    await measured();
    return performance.now() - start;
  }
  try {
    const baseline = await timeOn(1);
    for (const [count, gain] of [
      [2, 1.8],
      [4, 3.3],
    ] as const) {
      const work = `${ITEMS} items that sleep ${SLEEP_SECONDS} s, on ${count} workers of ${SLOTS} slots`;
      yield { work, baton: await timeOn(count), baseline, beside: 'one worker', target: 1 / gain };
    }
  } finally {
    await bench.app.close();
  }
}

export const temporal: Suite = async function* () {
  const server = await startTemporal();
  try {
    yield* step(server);
    yield* fans(server);
  } finally {
    await server.close();
  }
};
