import { chain, emptyStep, openBench, sideBySide, type Suite } from './measure.ts';

export const rerun: Suite = async function* () {
  const bench = await openBench();
  const { app } = bench;
  const finished = async (length: number): Promise<string> => {
    await bench.job(`chain${length}`, chain(length, emptyStep))();
    return (await app.runs({ limit: 1 }))[0]!.runId;
  };
  const [short, long] = [await finished(1000), await finished(10_000)];
  const works = {
    'Planning a rerun': (runId: string) => () => app.planRerun(runId, { source: 'bench' }),
    'Rerunning a chain': (runId: string) => async () => app.settled(await app.rerun(runId, { source: 'bench' })),
  };
  for (const [work, job] of Object.entries(works)) {
    const [few, many] = await sideBySide(3, job(short), job(long));
    yield { work: `${work} of 10,000 steps`, baton: many, baseline: few, beside: 'the same of 1,000', target: 12 };
  }
  await app.close();
};
