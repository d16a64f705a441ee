import { editsFor } from '../src/language/edit/edits-for.ts';
import type { Intent } from '../src/language/edit/intent.ts';
import type { Path } from '../src/model/json.ts';
import { figure, median, type Suite } from './measure.ts';

const SIZES = [250, 500, 1000, 2000];
const ROUNDS = 5;

/** A chain in which each step has a comment, and reads the one above. */
function chainText(size: number): string {
  const step = (index: number): string =>
    `  - id: step-${index} # of ${size}\n    type: shell\n    command: echo${index > 0 ? ` {{steps.step-${index - 1}.stdout}}` : ''}\n`;
  return `steps:\n${Array.from({ length: size }, (_, index) => step(index)).join('')}`;
}

/** The median processor time, after one round to warm up. */
function cpuMs(size: number, intentFor: (paths: Path[]) => Intent): number {
  const text = chainText(size);
  const intent = intentFor(Array.from({ length: size }, (_, index) => ['steps', index]));
  const times = Array.from({ length: ROUNDS + 1 }, () => {
    const start = process.cpuUsage();
    editsFor(text, 'yaml', intent);
    const { user, system } = process.cpuUsage(start);
    return (user + system) / 1000;
  });
  return median(times.slice(1));
}

const works: Record<string, (paths: Path[]) => Intent> = {
  Duplicating: (paths) => ({ kind: 'duplicateSteps', paths }),
  Wrapping: (paths) => ({ kind: 'wrapSteps', paths, step: { id: 'each', type: 'iterator' } }),
};

export const edits: Suite = function* () {
  for (const [work, intentFor] of Object.entries(works)) {
    const times = SIZES.toReversed()
      .map((size) => cpuMs(size, intentFor))
      .reverse();
    for (const [index, half] of SIZES.slice(0, -1).entries()) {
      const [baseline, baton] = [times[index]!, times[index + 1]!];
      yield {
        work: `${work} ${figure(2 * half)} steps`,
        baton,
        baseline,
        beside: `${figure(half)} steps`,
        target: 2.4,
      };
    }
  }
};
