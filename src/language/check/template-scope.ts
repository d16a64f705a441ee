import type { Workflow } from '../../model/workflow/workflow.ts';
import type { Placed } from '../lower/steps.ts';

/** What the templates of a list of steps may name. Checking them adds to the workflow's `env` and open `inputs`. */
export interface TemplateScope {
  workflow: Workflow;
  /** Innermost first. */
  lists: ReadonlyMap<string, Placed>[];
  /** Inputs that Baton gives here, such as `item`. */
  supplied: string[];
  /** The lists of the repeats around, whose steps `previous` names. Innermost first. */
  rounds?: ReadonlyMap<string, Placed>[];
  /** The list is surely run while there is no round before. */
  runsInFirstRound?: boolean;
  section?: string;
}

export const byId = (list: readonly Placed[]): Map<string, Placed> =>
  new Map(list.map((placed) => [placed.step.id, placed]));

/** The step of that id in the innermost list that has one. */
export const stepNamed = (id: string, lists: TemplateScope['lists']): Placed | undefined =>
  lists.find((list) => list.has(id))?.get(id);
