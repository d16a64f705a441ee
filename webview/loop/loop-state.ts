import { create } from 'zustand';
import type { Box } from '../../src/diagram/diagram.ts';
import { asText, isObject } from '../../src/model/json.ts';
import type { StepView } from '../../src/model/run/fold-run.ts';
import { withPhases, type LoopPlan, type Phase } from '../../src/model/steps/loop.ts';
import { loopPlanOf, roundsOf, type Round } from '../../src/views/loop-view.ts';
import { host } from '../host.ts';
import { runTree } from '../run/follow.ts';

/** The phases of each loop that a step may name, inherited ones too. */
export const useLoops = create<{ known: Map<string, Phase[]> }>(() => ({ known: new Map() }));

export async function readLoops(): Promise<void> {
  useLoops.setState({ known: new Map(await host.loops()) });
}

export interface ShownLoop {
  phases: LoopPlan['phases'];
  plan?: LoopPlan;
  rounds: Round[];
}

/** The fields may be half written: a phase that is to follow none stands last. */
function declared({ loop, phases }: Box['fields']): ShownLoop['phases'] {
  const own = (Array.isArray(phases) ? phases : []).filter(isObject).filter(({ id }) => typeof id === 'string');
  let all = useLoops.getState().known.get(asText(loop ?? '')) ?? [];
  for (const phase of own as Phase[]) {
    const placed = phase.after !== phase.id && all.some(({ id }) => id === phase.after);
    all = withPhases(all, [{ ...phase, after: placed ? phase.after : undefined }]);
  }
  return withPhases(all, []).map(({ id, name, agent, loop }) => ({
    id,
    name: asText(name ?? id),
    agent: asText(agent ?? (loop ? `loop ${asText(loop)}` : '')),
  }));
}

/** A loop as it runs or, before that, as it is written. */
export function shownLoop(view: StepView | undefined, fields: Box['fields'] = {}): ShownLoop {
  const plan = view && loopPlanOf(view);
  if (!plan) return { phases: declared(fields), rounds: [] };
  return { plan, phases: plan.phases, rounds: roundsOf(view, runTree()) };
}
