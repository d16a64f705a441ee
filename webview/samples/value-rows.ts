import { sampleQuery } from '../../src/language/assist/sample-scope.ts';
import { awaitable, levelsAt } from '../../src/language/assist/scope.ts';
import { membersWith } from '../../src/language/assist/template-completions.ts';
import { membersOf, stepDetail } from '../../src/language/assist/template-members.ts';
import type { Json, Path } from '../../src/model/json.ts';
import { idOf } from '../../src/model/steps/registry.ts';
import type { Sample, SampleQuery } from '../../src/views/samples.ts';
import { pathOf } from './insertion.ts';

/** Completion reaches the steps that are further away. */
const NEAREST_STEPS = 50;

export interface ValueRow {
  /** Its path as a template has it, such as `steps.build.stdout`. */
  id: string;
  names: string[];
  level: number;
  parent?: string;
  detail: string;
  sample?: Sample;
  /** Undefined where it has no members. */
  expanded?: boolean;
}

/** Undefined for a row that only groups others. */
export const templateOf = ({ id, names }: ValueRow): string | undefined => (names.length > 1 ? `{{${id}}}` : undefined);

/** The steps above one, nearest first, and then its inputs and its run. */
export function topRows(workflow: Json, stepPath: Path): ValueRow[] {
  const earlier = levelsAt(workflow, stepPath).flatMap((level) => {
    const above = new Set(level.steps.slice(0, level.current && level.steps.indexOf(level.current)));
    return awaitable(level)
      .filter((step) => above.has(step))
      .reverse();
  });
  const row = (names: string[], detail: string): ValueRow => ({ id: pathOf(names), names, level: 1, detail });
  const steps = earlier.slice(0, NEAREST_STEPS).map(({ step }) => row(['steps', idOf(step)], stepDetail(step)));
  const roots = membersOf(workflow, stepPath, []);
  const groups = ['previous', 'inputs', 'run'].filter((root) => membersOf(workflow, stepPath, [root]).size > 0);
  return [...steps, ...groups.map((root) => row([root], roots.get(root)!))];
}

/** The rows that are in view, with the samples of each row that is `open`. */
export function readRows(
  workflow: Json,
  stepPath: Path,
  isOpen: (row: ValueRow) => boolean,
  samplesOf: (query: SampleQuery) => Promise<Sample[]>,
): Promise<ValueRow[]> {
  async function withMembers(row: ValueRow): Promise<ValueRow[]> {
    const opens = row.level === 1 || row.sample?.opens || membersOf(workflow, stepPath, row.names).size > 0;
    if (!opens || !isOpen(row)) return [{ ...row, expanded: opens ? false : undefined }];
    const samples = await samplesOf(sampleQuery(workflow, stepPath, row.names)!);
    const members = membersWith(workflow, stepPath, row.names, samples).map(({ label, detail, sample }) => {
      const names = [...row.names, label];
      return { id: pathOf(names), names, level: row.level + 1, parent: row.id, detail, sample };
    });
    return [{ ...row, expanded: true }, ...(await all(members))];
  }
  const all = async (rows: ValueRow[]): Promise<ValueRow[]> => (await Promise.all(rows.map(withMembers))).flat();
  return all(topRows(workflow, stepPath));
}
