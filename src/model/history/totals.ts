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

type Label = Exclude<keyof Tally, keyof Figures>;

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
export function sumsBy<Row extends Figures, Name extends Label & keyof Row>(
  tallies: Row[],
  ...names: Name[]
): (Figures & Pick<Row, Name>)[] {
  const sums = new Map<string, Figures & Pick<Row, Name>>();
  for (const tally of tallies) {
    const key = names.map((name) => tally[name]).join('\0');
    if (!sums.has(key)) {
      const fields = Object.fromEntries(names.map((name) => [name, tally[name]])) as Pick<Row, Name>;
      sums.set(key, { ...fields, ...noFigures() });
    }
    addFigures(sums.get(key)!, tally);
  }
  return [...sums.values()];
}

const costliestFirst = <Row extends Figures>(rows: Row[]): Row[] =>
  rows.sort((one, other) => other.cost - one.cost || other.tokens - one.tokens || other.timeMs - one.timeMs);

type Lists = Pick<CostReport, 'days' | 'workflows' | 'steps' | 'models'>;

function reportOf({ days, workflows, steps, models }: Lists, { from, to }: DayRange): CostReport {
  return {
    ...{ from, to },
    total: days.reduce<Figures>(addFigures, noFigures()),
    days: sumsBy(days, 'day').sort((one, other) => (one.day < other.day ? -1 : 1)),
    workflows: costliestFirst(sumsBy(workflows, 'workflowId')),
    steps: costliestFirst(sumsBy(steps, 'workflowId', 'step')),
    models: costliestFirst(sumsBy(models, 'model')),
  };
}

export function costReportOf(tallies: Tally[], range: DayRange): CostReport {
  const [ofRuns, steps] = [tallies.filter(({ step }) => !step), tallies.filter(({ step }) => step)];
  return reportOf({ days: ofRuns, workflows: ofRuns, steps, models: steps.filter(({ model }) => model) }, range);
}

export function sumOfReports(reports: CostReport[], range: DayRange): CostReport {
  const all = <Row>(rowsOf: (report: CostReport) => Row[]): Row[] => reports.flatMap(rowsOf);
  const [days, workflows] = [all((each) => each.days), all((each) => each.workflows)];
  return reportOf({ days, workflows, steps: all((each) => each.steps), models: all((each) => each.models) }, range);
}
