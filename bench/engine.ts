import { setTimeout as sleep } from 'node:timers/promises';
import { openFloor } from './floor.ts';
import { chain, emptyStep, fan, openBench, sideBySide, type Suite } from './measure.ts';

export const engine: Suite = async function* () {
  const [bench, floor] = await Promise.all([openBench(), openFloor()]);
  for (const [name, shape] of Object.entries({ Chain: chain, Fan: fan })) {
    const [small, large] = [100, 1000].map((size) => bench.job(`${name}${size}`, shape(size, emptyStep)));
    const [baton100, floor100, baton1000, floor1000] = await sideBySide(15, small!, floor(100), large!, floor(1000));
    const beside = 'one bare commit a step';
    yield { work: `${name} of 100 empty steps`, baton: baton100, baseline: floor100, beside, target: 2.5 };
    yield { work: `${name} of 1,000 empty steps`, baton: baton1000, baseline: floor1000, beside, target: 2.5 };
    yield {
      work: `${name} of 1,000 empty steps`,
      baton: baton1000,
      baseline: baton100,
      beside: 'the same of 100',
      target: 12,
    };
  }

  const wait = (id: string, durationMs: number, ...after: string[]) => ({ id, type: 'wait', durationMs, after });
  const skewed = bench.job('skewed', [wait('a1', 1000), wait('a2', 10, 'a1'), wait('b1', 10), wait('b2', 1000, 'b1')]);
  const [baton, baseline] = await sideBySide(3, skewed, () => sleep(1010));
  yield { work: 'Skewed graph', baton, baseline, beside: 'its critical path', target: 1.03 };
  await bench.app.close();
};
