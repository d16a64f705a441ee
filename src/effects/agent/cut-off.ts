import type { AgentServer, SessionPlace } from '../../agents/backend.ts';
import { formatUsage, plus, type Spending, type Usage } from '../../model/run/usage.ts';
import { LEFT } from '../../runtime/operation.ts';
import { unlessAborted } from '../../system/unless-aborted.ts';
import type { EffectContext } from '../context.ts';
import { agentLog } from './log.ts';

/** A cancel waits no longer than this for an estimate. */
const PATIENCE_MS = 3000;

/** Adds the turns that were cut off to what a try has spent, and gives the new total. */
export function spendEstimates(context: EffectContext, total: Usage, turns: Spending[]): Usage {
  for (const turn of turns) {
    context.spend((total = plus(total, turn)), turn.model);
    agentLog(context.openLog()).line(`\nThe turn that was cut off is counted at an estimate: ${formatUsage(turn)}.`);
  }
  return total;
}

/** The turns that a cancel, a timeout or a bound has just cut off. Those of a run that was left are counted on recovery. */
export async function turnsCutOff(
  server: AgentServer,
  session: SessionPlace,
  since: number,
  { signal }: EffectContext,
): Promise<Spending[]> {
  if (!signal.aborted || signal.reason === LEFT || !server.collect) return [];
  const reply = await unlessAborted(server.collect(session, since), AbortSignal.timeout(PATIENCE_MS)).catch(() => {});
  return reply?.cutOff ?? [];
}
