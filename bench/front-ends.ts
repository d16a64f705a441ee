import { writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { openApp } from '../src/app/open-app.ts';
import { EngineThread } from '../src/vscode/engine/engine-thread.ts';
import { chain, emptyStep, median, openBench, scratch, sideBySide, type Suite } from './measure.ts';
import { peakMegabytes } from './process.ts';
import { storeRuns, writeWorkflows } from './stock.ts';
import { callWebhook } from './webhook.ts';

const ROUNDS = Number(process.env.BATON_BENCH_ROUNDS ?? 7);

function requireCompleted({ status }: { status: string }): void {
  if (status !== 'completed') throw new Error(`The run is ${status}.`);
}

const runs: Suite = async function* () {
  const [bench, hooked] = [await openBench(), await openBench()];
  await hooked.app.close();
  const settings = { webhookPort: 0, webhookRate: 0 };
  const listener = await openApp({ root: hooked.root, env: hooked.env, settings, recover: true });
  const client = new Client({ name: 'bench', version: '1' });
  const [args, env] = [[resolve('dist/cli.js'), 'mcp'], bench.env as Record<string, string>];
  await client.connect(new StdioClientTransport({ command: process.execPath, args, cwd: bench.root, env }));
  try {
    for (const size of [3, 1000]) {
      const [id, steps] = [`chain${size}`, chain(size, emptyStep)];
      const file = join(hooked.root, `.opencode/workflows/${id}.json`);
      writeFileSync(file, JSON.stringify({ id, trigger: { webhook: true }, steps }));
      await listener.enable(file);
      const { url, secret } = await listener.webhook(id);
      const [direct, node, cli, mcp, hook] = await sideBySide(
        ROUNDS,
        bench.job(id, steps),
        () => peakMegabytes(['bench/peers/bare.mjs'], { root: scratch(), env }),
        () => peakMegabytes(['dist/cli.js', 'run', id], bench),
        async () => {
          const { content } = await client.callTool({ name: 'workflow', arguments: { mode: 'run', workflowId: id } });
          requireCompleted(JSON.parse((content as { text: string }[])[0]!.text));
        },
        async () => requireCompleted(await listener.settled(await callWebhook(url, secret, 1))),
      );
      const work = `${size.toLocaleString('en')} steps through`;
      const [baseline, beside] = [direct, 'a call of `App`'];
      yield {
        work: `${work} \`baton run\``,
        baton: cli,
        baseline: node + direct,
        beside: `starting Node with libSQL, and ${beside}`,
      };
      yield { work: `${work} \`baton mcp\``, baton: mcp, baseline, beside };
      yield { work: `${work} a webhook`, baton: hook, baseline, beside };
    }
  } finally {
    await Promise.all([client.close(), listener.close(), bench.app.close()]);
  }
};

/** The times from a new engine thread to the first list of runs, and to that of workflows too. */
async function activate(root: string, workflows: number, home = join(root, 'home')): Promise<number[]> {
  const ignore = (): void => {};
  const start = performance.now();
  const thread = new EngineThread(pathToFileURL('dist/worker.js'), { changed: ignore, logged: ignore, died: ignore });
  try {
    const { calls } = thread;
    await calls.open({ root, settings: { home, dirs: ['.opencode/workflows'] }, trusted: true });
    const [toRuns, listed] = await Promise.all([
      calls.call(root, 'runs', [{}]).then(() => performance.now() - start),
      calls.call(root, 'workflows', []) as Promise<unknown[]>,
    ]);
    const times = [toRuns, performance.now() - start];
    if (listed.length !== workflows) throw new Error(`${listed.length} of ${workflows} workflows were listed.`);
    await calls.call(root, 'close', []);
    return times;
  } finally {
    await thread.stop();
  }
}

const activation: Suite = async function* () {
  const [full, empty] = [await storeRuns(100_000), scratch()];
  // The stored runs bring one workflow of their own.
  writeWorkflows(full, 499);
  // What a list finds is kept only of files that have stood still.
  await sleep(2500);
  await activate(full, 500);
  const rounds: number[][][] = [];
  for (let round = 0; round < ROUNDS; round++)
    rounds.push([await activate(empty, 0), await activate(full, 500), await activate(full, 500, scratch())]);
  const timeOf = (side: number, list: number): number => median(rounds.map((round) => round[side]![list]!));
  const [work, beside] = ['Activation with 500 workflows and 100,000 runs', 'an empty workspace'];
  for (const [list, name] of ['runs', 'workflows and runs'].entries())
    yield {
      work: `${work}, to the list of ${name}`,
      baton: timeOf(1, list),
      baseline: timeOf(0, list),
      beside,
      target: 1.2,
    };
  yield {
    work: 'The same where no file has been parsed before',
    baton: timeOf(2, 1),
    baseline: timeOf(0, 1),
    beside,
    target: 1.2,
  };
};

export const frontEnds: Suite = async function* () {
  yield* runs();
  yield* activation();
};
