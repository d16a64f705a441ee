import type { Usage } from '../run/usage.ts';
import type { Day, DayRange } from './days.ts';

export interface Figures extends Usage {
  /** How many runs ended, or how many times a step did. A model counts the steps that used it. */
  runs: number;
  failures: number;
  /** Milliseconds of work, without waits for people. */
  timeMs: number;
}

export const figureNames = ['cost', 'tokens', 'timeMs', 'runs', 'failures'] as const;

export const noFigures = (): Figures => ({ cost: 0, tokens: 0, timeMs: 0, runs: 0, failures: 0 });

/** With no `step`, it is of whole runs. So the two kinds are never added to each other. */
export interface Tally extends Figures {
  day: Day;
  workflowId: string;
  step: string;
  /** Empty where the step used none. */
  model: string;
}

export interface CostQuery extends DayRange {
  workflowId?: string;
}

export const groupings = ['day', 'workflow', 'step', 'model'] as const;
export type Grouping = (typeof groupings)[number];

/** Days are in order, and only those with figures are listed. The other lists have the most costly first. */
export interface CostReport extends DayRange {
  total: Figures;
  days: (Figures & Pick<Tally, 'day'>)[];
  workflows: (Figures & Pick<Tally, 'workflowId'>)[];
  steps: (Figures & Pick<Tally, 'workflowId' | 'step'>)[];
  models: (Figures & Pick<Tally, 'model'>)[];
}

export function addFigures<Sum extends Figures>(sum: Sum, more: Partial<Figures>): Sum {
  for (const name of figureNames) sum[name] += more[name] ?? 0;
  sum.cost = Math.round(sum.cost * 1e9) / 1e9;
  return sum;
}

/** One sum for each combination of values that the named fields have. */
export function sumsBy<Name extends keyof Tally>(tallies: Tally[], ...names: Name[]): (Figures & Pick<Tally, Name>)[] {
  const sums = new Map<string, Figures & Pick<Tally, Name>>();
  for (const tally of tallies) {
    const key = names.map((name) => tally[name]).join('\0');
    if (!sums.has(key)) {
      const fields = Object.fromEntries(names.map((name) => [name, tally[name]])) as Pick<Tally, Name>;
      sums.set(key, { ...fields, ...noFigures() });
    }
    addFigures(sums.get(key)!, tally);
  }
  return [...sums.values()];
}

const costliestFirst = <Row extends Figures>(rows: Row[]): Row[] =>
  rows.sort((one, other) => other.cost - one.cost || other.tokens - one.tokens || other.timeMs - one.timeMs);

export function costReportOf(tallies: Tally[], { from, to }: DayRange): CostReport {
  const [ofRuns, ofSteps] = [tallies.filter(({ step }) => !step), tallies.filter(({ step }) => step)];
  const ofModels = ofSteps.filter(({ model }) => model);
  return {
    ...{ from, to },
    total: ofRuns.reduce<Figures>(addFigures, noFigures()),
    days: sumsBy(ofRuns, 'day').sort((one, other) => (one.day < other.day ? -1 : 1)),
    workflows: costliestFirst(sumsBy(ofRuns, 'workflowId')),
    steps: costliestFirst(sumsBy(ofSteps, 'workflowId', 'step')),
    models: costliestFirst(sumsBy(ofModels, 'model')),
  };
}
