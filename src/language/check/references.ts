import { KEY_VARIABLE } from '../../model/secrets/variables.ts';
import { bodyOf, stepRecords } from '../../model/steps/registry.ts';
import type { Reference } from '../../model/templates/references.ts';
import type { Placed } from '../lower/steps.ts';
import { checkAnswerPath } from './answer-paths.ts';
import { endingMembers, folderMembers, outputsOf, runMembersIn, waitMembers } from './template-names.ts';
import { byId, stepNamed, type TemplateScope } from './template-scope.ts';
import { unknownInput, unknownName, unknownStep, type Fault } from './unknown-name.ts';

/** A step inside a repeat or a branch is read through that step's outputs. */
function heldElsewhere(id: string, lists: TemplateScope['lists']): Fault | undefined {
  const holder = lists
    .flatMap((list) => [...list.values()])
    .find(({ step, inner }) => step.type !== 'iterator' && inner.some((held) => held.step.id === id));
  if (!holder) return undefined;
  const path = `steps.${holder.step.id}.${bodyOf(holder.step)?.output}.${id}`;
  const message = `"${id}" is in another list, inside "${holder.step.id}". The steps after that read it as ${path}.`;
  return { code: 'unknown-step', message, within: [id] };
}

export function checkStepReference(
  [id, output, ...rest]: string[],
  { lists }: Pick<TemplateScope, 'lists'>,
): Fault | undefined {
  const target = stepNamed(id!, lists);
  if (!target) return heldElsewhere(id!, lists) ?? unknownStep(id!, lists);
  if (!target.sound || output === undefined) return undefined;
  const outputs = Object.keys(outputsOf(stepRecords[target.step.type]));
  if (outputs.includes(output))
    return checkHeldPath(target, output, rest) ?? checkAnswerPath(target, [output, ...rest]);
  const fault = unknownName(
    'unknown-output',
    `The ${target.step.type} step "${id}" has no output "${output}".`,
    output,
    outputs,
  );
  // A near miss is surely a typo. Any other name fails only the step that reads it, if that step runs at all.
  return fault.suggestion ? fault : { ...fault, severity: 'warning' };
}

/** Checks a path that leads through a repeat or a branch into the steps that it holds. */
function checkHeldPath({ step, lists = [] }: Placed, output: string, rest: string[]): Fault | undefined {
  const byRound = step.type === 'repeat' && output === 'results' && /^\d+$/.test(rest[0] ?? '');
  const names = byRound ? rest.slice(1) : rest;
  if (names.length === 0 || step.type === 'iterator' || (!byRound && output !== bodyOf(step)?.output)) return undefined;
  // Several cases may each have a step of that id, and any of them may be the one that is read.
  const holding = lists.map(byId).filter((list) => list.has(names[0]!));
  if (holding.length === 0)
    return unknownName(
      'unknown-step',
      `"${step.id}" holds no step "${names[0]}".`,
      names[0]!,
      lists.flat().map((held) => held.step.id),
    );
  const faults = holding.map((list) => checkStepReference(names, { lists: [list] }));
  return faults.every(Boolean) ? faults[0] : undefined;
}

function checkPrevious(names: string[], scope: TemplateScope): Fault | undefined {
  if (scope.rounds) return checkStepReference(names, { lists: scope.rounds });
  const message = '"previous" is the round before, and has a value only within a repeat. Here it stays as text.';
  return { code: 'bad-template', severity: 'warning', message };
}

function checkInputReference(
  name: string,
  optional: boolean,
  { workflow, supplied }: TemplateScope,
): Fault | undefined {
  if (supplied.includes(name)) return undefined;
  const declared = Object.hasOwn(workflow.inputs, name);
  if (workflow.openInputs && (!declared || !optional))
    Object.defineProperty(workflow.inputs, name, {
      value: optional ? { optional } : {},
      enumerable: true,
      configurable: true,
    });
  if (declared || workflow.openInputs) return undefined;
  return unknownInput(name, workflow, supplied);
}

function checkRunMember(name: string, { workflow, section }: TemplateScope): Fault | undefined {
  if (Object.hasOwn(folderMembers, name)) workflow.usesFolders = true;
  const known = Object.keys(runMembersIn(section));
  if (known.includes(name)) return undefined;
  if (!Object.hasOwn(endingMembers, name)) return unknownName('bad-template', `"run" has no "${name}".`, name, known);
  const message = `run.${name} is known once the steps have ended. Move this step to "finally" or "onFailure".`;
  return { code: 'bad-template', message };
}

/** Whether a path names something that is there. It also notes, on the workflow, the inputs and variables that are named. */
export function checkReference({ root, names, optional }: Reference, scope: TemplateScope): Fault | undefined {
  const [name] = names;
  if (name === undefined) {
    const message = `The name after "${root}" must be written out, so that Baton knows what the step needs.`;
    return { code: 'bad-template', message };
  }
  if (root === 'steps') return checkStepReference(names, scope);
  if (root === 'previous') return checkPrevious(names, scope);
  const [, part] = names;
  if (
    root === 'inputs' &&
    name === 'wait' &&
    scope.supplied.includes(name) &&
    part &&
    !Object.hasOwn(waitMembers, part)
  )
    return unknownName('bad-template', `"inputs.wait" has no "${part}".`, part, Object.keys(waitMembers));
  if (root === 'inputs') return checkInputReference(name, optional, scope);
  if (root === 'run') return checkRunMember(name, scope);
  if (name.toUpperCase() === KEY_VARIABLE) {
    const message = `No step may read ${KEY_VARIABLE}, which opens the secrets of every run. Remove it.`;
    return { code: 'bad-template', message };
  }
  if (!scope.workflow.env.includes(name)) scope.workflow.env.push(name);
  return undefined;
}
