import { openApp } from '../src/app/open-app.ts';
import { chain, emptyStep, fan, openBench, sideBySide, type Suite } from './measure.ts';

const ROUNDS = 3;
const step = { type: 'workflow', workflow: 'instant' };
const sources = {
  'one after another': (count: number) => `for (let n = 0; n < ${count}; n++) await workflow('instant');`,
  'fanned out': (count: number) => `await parallel(Array(${count}).fill(() => workflow('instant')));`,
};

export const scripts: Suite = async function* () {
  const bench = await openBench();
  const { app } = bench;
  bench.job('instant', chain(1, emptyStep));
  bench.job('gate', chain(1, { type: 'suspend' }));
  const job = (id: string, source: string) => bench.job(id, chain(1, { type: 'script', source }));

  /** Parks a run after its calls, once for each round. The job replays one, brings its sandbox back, and ends it. */
  async function replay(id: string, source: string): Promise<() => Promise<void>> {
    job(id, `${source} await workflow('gate');`);
    const parked: string[] = [];
    const other = await openApp({ root: bench.root, env: bench.env });
    for (let round = 0; round <= ROUNDS; round++)
      parked.push((await other.settled(await other.start({ workflow: id, source: 'bench' }))).runId);
    await other.close();
    return async () => {
      const runId = parked.pop()!;
      await app.resume(runId);
      const { status } = await app.settled(runId);
      if (status !== 'completed') throw new Error(`${id} is ${status}.`);
    };
  }

  for (const [shape, source] of Object.entries(sources)) {
    const plain = bench.job('plain', (shape === 'fanned out' ? fan : chain)(1000, step));
    const replays = [await replay('short', source(1000)), await replay('long', source(2000))] as const;
    const [calls, steps, short, long] = await sideBySide(ROUNDS, job('calls', source(1000)), plain, ...replays);
    yield { work: `1,000 calls, ${shape}`, baton: calls, baseline: steps, beside: 'the same as steps', target: 2 };
    yield { work: 'Replaying those', baton: short, baseline: calls, beside: 'making them', target: 1 };
    yield { work: 'Replaying 2,000', baton: long, baseline: short, beside: 'the same of 1,000', target: 2.4 };
  }
  await app.close();
};
