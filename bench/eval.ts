import { chain, emptyStep, openBench, sideBySide, type Suite } from './measure.ts';

export const evaluate: Suite = async function* () {
  const bench = await openBench();
  const script = (index: number): string => (index === 0 ? 'return 0' : `return steps.s${index - 1}.result + 1`);
  const chainOf = (size: number): (() => Promise<void>) =>
    bench.job(
      `chain${size}`,
      chain(size, (index) => ({ type: 'eval', script: script(index) })),
    );
  const empty = bench.job('empty', chain(1000, emptyStep));
  const [short, long, floor] = await sideBySide(3, chainOf(100), chainOf(1000), empty);
  yield { work: 'One warm eval step', baton: long / 1000, baseline: 1, beside: 'a millisecond', target: 1 };
  yield { work: 'Chain of 1,000 evals', baton: long, baseline: floor, beside: 'as many empty steps' };
  yield { work: 'Chain of 1,000 evals', baton: long, baseline: short, beside: 'the same of 100', target: 12 };

  const iteratorOf = (length: number): (() => Promise<void>) => {
    const items = Array.from({ length }, (_, index) => index);
    const runStep = { id: 'double', type: 'eval', script: 'return inputs.item * 2' };
    return bench.job(`each${length}`, [{ id: 'each', type: 'iterator', items, runStep }]);
  };
  const [few, many] = await sideBySide(1, iteratorOf(1000), iteratorOf(10_000));
  yield { work: 'Iterator of 10,000 evals', baton: many, baseline: few, beside: 'the same of 1,000', target: 12 };
  await bench.app.close();
};
