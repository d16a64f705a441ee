import type { EffectHost } from '../../effects/context.ts';
import { summaryOf, type RunRow } from '../../store/history.ts';
import { hostOfRun } from '../../temporal/run-checkout.ts';
import type { Workspace } from '../workspace.ts';

/** The host that has a run's files. Throws where they are on another machine. */
export function hostWithFilesOf({ host, cluster }: Workspace, row: RunRow): EffectHost {
  return summaryOf(row).cluster ? hostOfRun(host, cluster.store, row.id) : host;
}
