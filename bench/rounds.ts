import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { JsonObject } from '../src/model/json.ts';
import { chain, emptyStep, openBench, sideBySide, type Suite } from './measure.ts';
import { peakMegabytes } from './process.ts';

const read = { type: 'file', action: 'read', path: 'note.txt' };

/** Its `until` is judged after each round, and holds after the last. */
function repeat(count: number, runSteps: JsonObject[]): JsonObject[] {
  return [{ id: 'again', type: 'repeat', until: `{{inputs.index == ${count - 1}}}`, max: count, runSteps }];
}

export const rounds: Suite = async function* () {
  const bench = await openBench();
  writeFileSync(join(bench.root, 'note.txt'), 'A line of text.\n');
  const bodies: [string, number, JsonObject][] = [
    ['one empty step', 1, emptyStep],
    ['three empty steps', 3, emptyStep],
    ['one file read', 1, read],
  ];
  for (const [index, [body, size, step]] of bodies.entries()) {
    const repeated = bench.job(`repeat${index}`, repeat(1000, chain(size, step)));
    const [baton, baseline] = await sideBySide(15, repeated, bench.job(`chain${index}`, chain(1000 * size, step)));
    yield { work: `1,000 rounds of ${body}`, baton, baseline, beside: 'the same steps in a chain', target: 1.5 };
  }

  const [few, many] = [1000, 10_000].map((count) => bench.job(`rounds${count}`, repeat(count, chain(1, emptyStep))));
  const beside = 'the same of 1,000';
  const [baseline, baton] = await sideBySide(7, few!, many!);
  yield { work: '10,000 rounds', baton, baseline, beside, target: 12 };

  bench.job('rounds1', repeat(1, chain(1, emptyStep)));
  const peak = (count: number): Promise<number> => peakMegabytes(['dist/cli.js', 'run', `rounds${count}`], bench);
  const [one, thousand, most] = [await peak(1), await peak(1000), await peak(10_000)];
  const work = 'Peak memory of `baton run` on 10,000 rounds';
  yield { work, baton: most, baseline: thousand, beside, unit: 'MB', target: 12 };
  yield {
    work: `${work}, above one round`,
    baton: most - one,
    baseline: thousand - one,
    beside,
    unit: 'MB',
    target: 12,
  };
  await bench.app.close();
};
