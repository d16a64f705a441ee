import type { Static } from '@sinclair/typebox';
import { mapValues, type Json, type JsonObject, type Path } from '../../model/json.ts';
import { DEFAULT_ROUNDS, loopIdOf, workflowIdOfLoop, type Phase } from '../../model/steps/loop.ts';
import { loopFileSchema, loopIdOfFile, type LoopBounds } from '../../model/workflow/loop-file.ts';
import type { Workflow } from '../../model/workflow/workflow.ts';
import { conform } from '../check/conform.ts';
import type { Checker } from '../check/findings.ts';
import { keepNullAgents, refuseTemplate } from '../check/phases.ts';
import { lowerWorkflow } from './workflow.ts';

export function loopInputs({ check = '', maxRounds = DEFAULT_ROUNDS, maxCost = 0 }: LoopBounds): Workflow['inputs'] {
  return {
    goal: { type: 'string', description: 'What is to be achieved, and how to tell that it is.', filled: true },
    check: {
      type: 'string',
      description: 'A command that must pass before the loop ends, such as npm test.',
      default: check,
    },
    maxRounds: { type: 'integer', description: 'Rounds before you are asked.', default: maxRounds, minimum: 1 },
    maxCost: {
      type: 'number',
      description: 'Dollars before you are asked. 0 is no bound.',
      default: maxCost,
      minimum: 0,
    },
  };
}

/** Where a part of the one step is written in a loop's file. */
export function pathInLoopFile(path: Path): Path {
  if (path[0] !== 'steps') return path;
  return path[2] === 'loop' ? ['extends'] : path.slice(2);
}

/** A loop's file is a workflow of one step. What it extends is in another file, so that is the catalog's to fill in. */
export async function lowerLoop(definition: JsonObject, fileName: string, checker: Checker): Promise<Workflow> {
  const { value, fits } = conform(keepNullAgents(definition), loopFileSchema, [], checker);
  const source = (fits ? value : {}) as Static<typeof loopFileSchema>;
  const id = typeof value.id === 'string' && value.id ? loopIdOf(value.id) : loopIdOfFile(fileName);
  const { name, description, check, maxRounds, maxCost, overlap } = source;
  const phases: Phase[] = source.phases ?? [];
  refuseTemplate(check, ['check'], checker);
  const step = {
    id,
    type: 'loop',
    goal: '{{inputs.goal}}',
    ...(source.extends && { loop: source.extends }),
    phases,
    check: '{{raw(inputs.check)}}',
    maxRounds: '{{inputs.maxRounds}}',
    maxCost: '{{inputs.maxCost}}',
  };
  const inputs = loopInputs(source);
  const whole = {
    id: workflowIdOfLoop(id),
    ...(name && { name }),
    ...(description && { description }),
    ...(overlap && { overlap }),
    inputs: mapValues(inputs, ({ type }) => type!),
    steps: [step],
    ...(source.onWait && { onWait: source.onWait as Json[] }),
  };
  const workflow = await lowerWorkflow(whole, id, {
    add: (finding) => void (fits && checker.add({ ...finding, path: pathInLoopFile(finding.path) })),
    spelling: () => undefined,
  });
  return {
    ...workflow,
    inputs,
    loop: { id, extends: source.extends, check, maxRounds, maxCost, phases },
  };
}
