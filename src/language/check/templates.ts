import { member, type Path } from '../../model/json.ts';
import { isCredentialName, KEY_VARIABLE } from '../../model/secrets/variables.ts';
import { continuedStep } from '../../model/steps/agent.ts';
import type { Field } from '../../model/steps/fields.ts';
import { printedOutputs } from '../../model/steps/printed.ts';
import { bodyOf, stepRecords } from '../../model/steps/registry.ts';
import {
  isFilledWithin,
  referencesIn,
  templateSites,
  type Reference,
  type TemplateSite,
} from '../../model/templates/references.ts';
import { parseTemplate } from '../../model/templates/template.ts';
import { worktreeOptionsSchema } from '../../model/workflow/worktree.ts';
import type { Placed } from '../lower/steps.ts';
import { shellHazards } from '../shell/hazards.ts';
import { checkAnswerPath } from './answer-paths.ts';
import { checkFlowReference } from './control-flow.ts';
import type { Checker } from './findings.ts';
import { nearMisses } from './near-misses.ts';
import {
  endingMembers,
  folderMembers,
  inputsSuppliedBy,
  outputsOf,
  runMembersIn,
  waitMembers,
} from './template-names.ts';
import type { TemplateScope } from './template-scope.ts';
import { checkTool } from './tool.ts';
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

function checkStepReference(
  [id, output, ...rest]: string[],
  { lists }: Pick<TemplateScope, 'lists'>,
): Fault | undefined {
  const target = lists.find((list) => list.has(id!))?.get(id!);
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

function failsInFirstRound(
  { root, site, placeholder }: Reference,
  step: Placed['step'],
  scope: TemplateScope,
): boolean {
  if (root !== 'previous' || placeholder.expression.kind !== 'path' || !scope.runsInFirstRound) return false;
  return step.condition === undefined && site.mode !== 'condition' && site.path[0] !== 'session';
}

/** Of every other step, `skipped` says whether it ran. */
function isSkippedListOfMerge([id, ...rest]: string[], { lists }: TemplateScope): boolean {
  return rest.join() === 'skipped' && lists.find((list) => list.has(id!))?.get(id!)?.step.type === 'merge';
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

function isSecret({ root, names: [name = '', output] }: Reference, { workflow, lists }: TemplateScope): boolean {
  if (root === 'steps' || root === 'previous') {
    const paths = lists.find((list) => list.has(name))?.get(name)?.step.secretOutputs;
    return (
      output !== undefined &&
      Array.isArray(paths) &&
      paths.includes(Object.hasOwn(printedOutputs, output) && paths.includes('stdout') ? 'stdout' : output)
    );
  }
  if (root === 'env' && (isCredentialName(name) || workflow.secrets.includes(`env.${name}`))) return true;
  return root !== 'run' && workflow.secrets.includes(name);
}

function checkRunMember(name: string, { workflow, section }: TemplateScope): Fault | undefined {
  if (Object.hasOwn(folderMembers, name)) workflow.usesFolders = true;
  const known = Object.keys(runMembersIn(section));
  if (known.includes(name)) return undefined;
  if (!Object.hasOwn(endingMembers, name)) return unknownName('bad-template', `"run" has no "${name}".`, name, known);
  const message = `run.${name} is known once the steps have ended. Move this step to "finally" or "onFailure".`;
  return { code: 'bad-template', message };
}

function checkReference({ root, names, optional }: Reference, scope: TemplateScope): Fault | undefined {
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

function checkCondition(condition: string, path: Path, checker: Checker): void {
  const { parts, faults } = parseTemplate(condition);
  const outside = parts.filter((part) => typeof part === 'string').join(' ');
  if (
    faults.length > 0 ||
    !/[=<>!]|&&|\|\||\?\?|\{\{|\b(and|or|not)\s|\b(inputs|steps|env|run|previous)[.[]/.test(outside)
  )
    return;
  const message = `Text outside {{ }} is not evaluated, so this condition would always hold. Write all of it inside one pair, as in "{{inputs.target == 'prod'}}".`;
  checker.add({ code: 'bad-condition', message, path });
}

function checkSite(site: TemplateSite, placed: Placed, scope: TemplateScope, checker: Checker): void {
  const { step, path } = placed;
  const add = (span: { start: number; end: number }, { within = [], ...fault }: Fault): void =>
    checker.add({
      ...fault,
      path: [...path, ...site.path],
      within: [site.text.slice(span.start, span.end), ...within],
    });
  const { parts, faults } = parseTemplate(site.text, scope.rounds !== undefined);
  const misses = nearMisses(site.text, scope);
  for (const miss of misses) checker.add({ ...miss, path: [...path, ...site.path] });
  for (const { message, ...span } of faults)
    if (!misses.some(({ inside }) => span.start < inside!.start && inside!.end < span.end))
      add(span, { code: 'bad-template', message });
  for (const reference of referencesIn(site)) {
    const fault = checkReference(reference, scope) ?? checkFlowReference(reference, placed, scope);
    if (fault) add(reference.placeholder, fault);
    const { root, names } = reference;
    if (!fault && failsInFirstRound(reference, step, scope)) {
      const message = `The first round has no "previous", so this fails there. Give it a fallback, as in {{${['previous', ...names].join('.')} ?? ''}}.`;
      add(reference.placeholder, { code: 'bad-template', message });
    }
    if (site.mode === 'condition' && root === 'steps' && isSkippedListOfMerge(names, scope)) {
      const message = `A merge step's "skipped" is a list of branches, and even an empty list is true. Test its "length".`;
      add(reference.placeholder, { code: 'bad-condition', severity: 'warning', message });
    }
    if (isSecret(reference, scope) && (step.type === 'agent' || step.type === 'loop') && site.mode === 'text') {
      const message = `${root}.${names[0]} is a secret. The model's provider and OpenCode's transcript will get it.`;
      add(reference.placeholder, { code: 'secret-in-prompt', severity: 'warning', message });
    }
  }
  if (site.mode !== 'command' || (step.type === 'shell' && step.safe)) return;
  const pieces = parts.map((part) =>
    typeof part === 'string' ? part : { value: 'x', ...(part.raw && { raw: true as const }) },
  );
  for (const { index, message } of shellHazards(pieces)) {
    const part = parts[index];
    add(typeof part === 'object' ? part : { start: 0, end: 0 }, { code: 'unsafe-shell', message });
  }
}

/** With `safe` no shell of ours reads the arguments, but the program may be one. They are judged as quoted words. */
function checkArguments({ step, path, sound }: Placed, checker: Checker): void {
  if (!sound || step.type !== 'shell' || !step.safe) return;
  const words = [step.command, ...(step.args ?? [])];
  const pieces = words.flatMap((word, at) =>
    [...parseTemplate(word).parts, undefined].map((part) => {
      if (typeof part !== 'object') return { at, piece: part === undefined ? "'' " : `'${part.replaceAll("'", '')}'` };
      return { at, piece: part.raw ? 'raw' : { value: 'x' }, within: [word.slice(part.start, part.end)] };
    }),
  );
  for (const { index, message } of shellHazards(pieces.map(({ piece }) => piece))) {
    const { at, within } = pieces[index]!;
    checker.add({
      code: 'unsafe-shell',
      message,
      path: [...path, ...(at > 0 ? ['args', at - 1] : ['command'])],
      within,
    });
  }
}

function checkSession({ step, path }: Placed, scope: TemplateScope, checker: Checker): void {
  const id = continuedStep(step);
  if (id === undefined) return;
  const target = scope.lists.find((list) => list.has(id))?.get(id);
  const unfit = target?.sound && target.step.type !== 'agent';
  const message =
    id === step.id
      ? `A step cannot continue its own session. In a repeat, "{{previous.${id}.sessionId}}" goes on from the round before.`
      : unfit && `"${id}" is not an agent step, so it has no session to continue.`;
  const fault: Fault | undefined = message ? { code: 'bad-value', message } : checkStepReference([id], scope);
  if (fault) checker.add({ ...fault, path: [...path, 'session'] });
}

/** These are filled in before any step has run. `setup` is checked as the shell step that it will be. */
export function checkWorktreeTemplates(scope: TemplateScope, checker: Checker): void {
  const step = { id: 'setup', type: 'shell', command: '', needs: [] } satisfies Placed['step'];
  for (const [name, text] of Object.entries(scope.workflow.worktree ?? {})) {
    const mode = (worktreeOptionsSchema.properties as Record<string, Field>)[name]?.template;
    if (!mode || typeof text !== 'string') continue;
    const site = { path: [name], text, mode };
    for (const { root, names, placeholder } of name === 'setup' ? [] : referencesIn(site))
      if (root === 'run' && (names[0] === 'dir' || names[0] === 'branch')) {
        const message = `"${name}" is filled in before the worktree is made, so it cannot name run.${names[0]}.`;
        const inside = { text, start: placeholder.start, end: placeholder.end };
        checker.add({ code: 'bad-template', message, path: ['worktree', name], inside });
      }
    checkSite(site, { step, path: ['worktree'], inner: [], sound: true }, scope, checker);
  }
}

const byId = (list: readonly Placed[]): Map<string, Placed> => new Map(list.map((placed) => [placed.step.id, placed]));

/** The conditions of a step, each with its path from it. One with no `{{` is among them, since that is a mistake. */
function conditionsOf({ step }: Placed): [Path, unknown][] {
  const cases = step.type === 'branch' && Array.isArray(step.cases) ? step.cases : [];
  return [
    [['condition'], step.condition],
    [['until'], step.type === 'repeat' && step.until],
    ...cases.map((each, index): [Path, unknown] => [['cases', index, 'when'], member(each, 'when')]),
  ];
}

/** What a list that `step` holds may name, beside its own steps. */
function scopeWithin({ step }: Placed, list: readonly Placed[], outer: TemplateScope): TemplateScope {
  const supplied = [...outer.supplied, ...Object.keys(inputsSuppliedBy(step))];
  if (!bodyOf(step)?.hasPrevious) return { ...outer, supplied, runsInFirstRound: false };
  const runsInFirstRound = !outer.rounds;
  return { ...outer, supplied, runsInFirstRound, rounds: [byId(list), ...(outer.rounds ?? [])] };
}

/** A title is made as the run starts, and only of its inputs. */
export function checkTitle(scope: TemplateScope, checker: Checker): void {
  const { title: text, inputs } = scope.workflow;
  if (typeof text !== 'string') return;
  const site: TemplateSite = { path: ['title'], text, mode: 'text' };
  const others = referencesIn(site).filter(({ root }) => root !== 'inputs');
  for (const { root, placeholder } of others) {
    const message = `A title is made of the run's inputs as it starts, so it cannot name "${root}".`;
    checker.add({
      code: 'bad-template',
      message,
      path: site.path,
      within: [text.slice(placeholder.start, placeholder.end)],
    });
  }
  if (others.length > 0) return;
  const step = { id: 'title', type: 'shell', command: '', needs: [] } satisfies Placed['step'];
  // On a copy, so that an input does not become required because the title names it.
  const workflow = { ...scope.workflow, inputs: { ...inputs } };
  checkSite(site, { step, path: [], inner: [], sound: true }, { ...scope, workflow }, checker);
}

export function checkTemplates(list: readonly Placed[], outer: TemplateScope, checker: Checker): TemplateScope {
  const scope = { ...outer, lists: [byId(list), ...outer.lists] };
  for (const placed of list) {
    const { step, path, inner, lists = [] } = placed;
    const scopeAt = (field: Path): TemplateScope =>
      isFilledWithin(step, field)
        ? { ...scopeWithin(placed, inner, scope), lists: [byId(inner), ...scope.lists] }
        : scope;
    for (const [field, text] of conditionsOf(placed))
      if (typeof text === 'string' && nearMisses(text, scopeAt(field)).every(({ severity }) => severity))
        checkCondition(text, [...path, ...field], checker);
    for (const site of templateSites(step)) checkSite(site, placed, scopeAt(site.path), checker);
    checkArguments(placed, checker);
    checkSession(placed, scope, checker);
    checkTool(placed, checker);
    for (const held of lists) checkTemplates(held, scopeWithin(placed, held, scope), checker);
  }
  return scope;
}
