import type { StepType } from '../../../model/steps/registry.ts';
import type { Returned } from '../../../model/steps/script-turn.ts';
import { describeFailure, type Result } from '../../frame.ts';

/** A call failed as every other would, so the script is not given null to go on with. */
export class SetupFault extends Error {}

function allOf(reasons: string[], what: string): string {
  if (reasons.length === 1) return `The script's only ${what} failed: ${reasons[0]}`;
  return `All ${reasons.length} of the script's ${what}s failed. The first: ${reasons[0]}`;
}

/** How the calls of one try of a script have ended. */
export class Tally {
  private readonly agents = { completed: 0, reasons: [] as string[] };
  private readonly others = { completed: 0, reasons: [] as string[] };

  add(type: StepType, result: Result): void {
    const kind = type === 'agent' ? this.agents : this.others;
    if (result.status === 'completed') kind.completed++;
    else if (result.status === 'failed') kind.reasons.push(describeFailure(result.error));
  }

  /**
   * Why what the script returned rests on nothing but nulls, if so. Other calls do not make up for agents that all failed.
   * An error that the script caught by itself is not held against it.
   */
  allFailed({ nulled = 0 }: Returned): string | undefined {
    const { agents, others } = this;
    if (agents.completed > 0) return undefined;
    if (agents.reasons.length > 0) return allOf(agents.reasons, 'agent call');
    const unheeded = others.completed === 0 && nulled > 0 && nulled >= others.reasons.length;
    return unheeded ? allOf(others.reasons, 'call') : undefined;
  }
}
