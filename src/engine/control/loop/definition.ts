import { resolveInputs } from '../../../language/inputs.ts';
import { BatonError } from '../../../model/errors.ts';
import type { JsonObject } from '../../../model/json.ts';
import type { Piece } from '../../../model/steps/effect.ts';
import { withPhases, workflowIdOfLoop, type Phase } from '../../../model/steps/loop.ts';
import { renderFields } from '../../../model/templates/render.ts';
import { askForFolders } from '../../folders.ts';
import { valuesOf, type Frame } from '../../frame.ts';
import { loadNamed, type Loaded } from '../workflow.ts';

/** A loop step's fields, over those of the loops that it extends. */
export interface Definition {
  goal: string;
  phases: Phase[];
  check?: Piece[];
  maxRounds?: number;
  maxCost?: number;
}

type Fields = Omit<Definition, 'phases'> & { loop?: string; phases?: Phase[] };

const isBlank = (piece: Piece): boolean => (typeof piece === 'string' ? piece : piece.value) === '';

async function inherited(id: string, goal: string, frame: Frame, trail: string[]): Promise<Definition> {
  if (trail.includes(id))
    throw new BatonError('cycle', `These loops extend each other: ${[...trail, id].join(' → ')}.`);
  const outcome = await loadNamed(frame, workflowIdOfLoop(id));
  if (outcome.status !== 'done')
    throw new BatonError('unknown-loop', outcome.status === 'failed' ? outcome.error.message : 'Cancelled.');
  const { workflow, $sealed } = outcome.output as unknown as Loaded;
  const [step] = workflow.steps;
  if (!workflow.loop || !step) throw new BatonError('unknown-loop', `"${workflow.id}" is a workflow, and no loop.`);
  if (workflow.usesFolders) await askForFolders(frame.run);
  const inputs = resolveInputs(workflow, { inputs: { goal } });
  const fields = renderFields(step, valuesOf({ ...frame, list: undefined, inputs, env: $sealed?.env ?? {} }));
  return definitionOf(fields, frame, [...trail, id]);
}

export async function definitionOf(given: JsonObject, frame: Frame, trail: string[] = []): Promise<Definition> {
  const { goal, loop, phases = [], check, maxRounds, maxCost } = given as unknown as Fields;
  if (goal.trim() === '') throw new BatonError('bad-value', 'The goal is empty. Say what is to be achieved.');
  const base = loop === undefined ? undefined : await inherited(loop, goal, frame, trail);
  return {
    goal,
    phases: withPhases(base?.phases ?? [], phases),
    check: check && !check.every(isBlank) ? check : base?.check,
    maxRounds: maxRounds ?? base?.maxRounds,
    maxCost: maxCost === 0 ? undefined : (maxCost ?? base?.maxCost),
  };
}
