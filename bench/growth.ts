import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { openApp } from '../src/app/open-app.ts';
import { openFloor } from './floor.ts';
import { chain, emptyStep, openBench, scratch, sideBySide, type Suite } from './measure.ts';
import { peakMegabytes } from './process.ts';
import { writeWorkflows } from './stock.ts';

const ROUNDS = Math.min(Number(process.env.BATON_BENCH_ROUNDS ?? 3), 3);

type Job = () => Promise<unknown>;

export const growth: Suite = async function* () {
  const bench = await openBench();
  writeFileSync(join(bench.root, 'note.txt'), 'A line of text.\n');
  bench.job('reads', chain(10_000, { type: 'file', action: 'read', path: 'note.txt' }));
  const reads = (): Promise<number> => peakMegabytes(['dist/cli.js', 'run', 'reads'], bench);
  const [baton, baseline] = await sideBySide(ROUNDS, reads, (await openFloor())(10_000));
  yield { work: '`baton run` on 10,000 file reads', baton, baseline, beside: 'one bare commit a step', target: 5 };
  await bench.app.close();

  const { app, job } = await openBench();
  const works: [string, number, (size: number) => Job | Promise<Job>][] = [
    ['steps', 1000, (size) => job(`chain${size}`, chain(size, emptyStep))],
    [
      'items',
      1000,
      (size) => job(`each${size}`, chain(1, { type: 'iterator', items: Array(size).fill(0), runStep: emptyStep })),
    ],
    [
      'runs',
      100,
      (size) => {
        const run = job(`three${size}`, chain(3, emptyStep));
        return async () => {
          for (let count = 0; count < size; count++) await run();
        };
      },
    ],
    [
      'workflow files, listed afresh',
      100,
      async (size) => {
        const { root, env, app: first } = await openBench();
        await first.close();
        writeWorkflows(root, size);
        return async () => {
          const fresh = await openApp({ root, env, settings: { home: scratch() } });
          const { length } = await fresh.workflows().finally(() => fresh.close());
          if (length !== size) throw new Error(`${length} of ${size} workflows were listed.`);
        };
      },
    ],
  ];
  for (const [things, size, jobOf] of works) {
    const [few, many] = await sideBySide(ROUNDS, await jobOf(size), await jobOf(size * 10));
    const [work, beside] = [
      `${(size * 10).toLocaleString('en')} ${things}`,
      `the same of ${size.toLocaleString('en')}`,
    ];
    yield { work, baton: many, baseline: few, beside, target: 12 };
  }
  await app.close();
};
