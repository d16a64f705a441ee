import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { chain, emptyStep, openBench, sideBySide, type Bench, type Suite } from './measure.ts';
import { peakMegabytes } from './process.ts';

async function bareShell(): Promise<void> {
  const child = spawn('/bin/sh', ['-c', 'true']);
  for (const stream of [child.stdout, child.stderr]) stream.resume();
  await once(child, 'close');
}

function memoryWhilePrinting(bench: Bench, megabytes: number): Promise<number> {
  bench.job(`print${megabytes}`, [
    { id: 'print', type: 'shell', command: `yes 'a line of output' | head -c ${megabytes}000000` },
  ]);
  return peakMegabytes(['dist/cli.js', 'run', `print${megabytes}`], bench);
}

export const steps: Suite = async function* () {
  const bench = await openBench();
  const [shell, bare] = await sideBySide(
    11,
    bench.job('shell', chain(100, { type: 'shell', command: 'true' })),
    async () => {
      for (let step = 0; step < 100; step++) await bareShell();
    },
  );
  yield { work: 'Shell chain of 100', baton: shell, baseline: bare, beside: 'a bare `spawn` loop', target: 1.25 };

  const iterate = (length: number) =>
    bench.job('each', [{ id: 'each', type: 'iterator', items: '{{inputs.items}}', runStep: emptyStep }], {
      items: Array<number>(length).fill(0),
    });
  const [few, many] = await sideBySide(5, iterate(1000), iterate(10_000));
  yield { work: 'Iterator of 10,000 items', baton: many, baseline: few, beside: 'the same of 1,000', target: 12 };

  const [some, much] = [await memoryWhilePrinting(bench, 100), await memoryWhilePrinting(bench, 1000)];
  yield {
    work: 'Peak memory while a step prints 1,000 MB',
    baton: much,
    baseline: some,
    beside: 'the same for 100 MB',
    unit: 'MB',
    target: 1.2,
  };
  await bench.app.close();

  const sized = await openBench();
  await sized.job('big', chain(100, { type: 'shell', command: 'head -c 75000 /dev/urandom | base64 -w0' }))();
  await sized.app.close();
  const size = (name: string): number =>
    statSync(join(sized.root, '.opencode/data', name), { throwIfNoEntry: false })?.size ?? 0;
  const megabytes = (size('workflows.db') + size('workflows.db-wal')) / 1e6;
  yield {
    work: 'Database of 100 outputs of 100 kB',
    baton: megabytes,
    baseline: 10,
    beside: 'the outputs',
    unit: 'MB',
    target: 1.3,
  };
};
