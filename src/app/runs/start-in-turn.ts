import type { RunSpec, Supervisor } from '../../local/supervisor.ts';
import { BatonError } from '../../model/errors.ts';
import { shortId } from '../../model/run/summary.ts';
import type { Workflow } from '../../model/workflow/workflow.ts';
import type { RunRow } from '../../store/history.ts';
import type { LeaseOwners } from '../../store/lease-owners.ts';
import { Turn, type TurnParts } from '../../triggers/turn.ts';

export interface InTurnParts extends TurnParts {
  supervisor: Supervisor;
  owners: LeaseOwners;
}

function busyError({ supervisor }: InTurnParts, ahead: RunRow, consequence: string): BatonError {
  const id = shortId(ahead.id);
  const [state, way] = supervisor.isStranded(ahead)
    ? ['was interrupted', 'Resume it']
    : ahead.status === 'suspended'
      ? ['waits for an answer', 'Answer it']
      : ['is still going on', 'Wait for it'];
  return new BatonError(
    'overlap',
    `Run ${id} of "${ahead.workflow_id}" ${state}, so ${consequence}. ${way}, or cancel it.`,
  );
}

/** A rerun puts files back before it is stored, which would be under the run that it then waits for. */
export function refusePuttingBack(parts: InTurnParts, workflow: Workflow): void {
  const turn = new Turn(parts, workflow, 'skip');
  if (!turn.take({})) throw busyError(parts, turn.ahead!, 'no files can be put back for a rerun');
}

/** Starts a run that somebody asks for, as its workflow's own `overlap` says. */
export async function startInTurn(parts: InTurnParts, spec: RunSpec): Promise<string> {
  const { workflow } = spec;
  const turn = new Turn(parts, workflow, workflow.overlap!, parts.owners.id);
  const runId = await parts.supervisor.start({ ...spec, queue: turn.queue, admit: (about) => turn.take(about) });
  if (!runId) throw busyError(parts, turn.ahead!, '"overlap: skip" starts no other');
  await turn.cancelReplaced();
  return runId;
}
