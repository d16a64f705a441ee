import { member, type Path } from '../../model/json.ts';
import { isCredentialName } from '../../model/secrets/variables.ts';
import { continuedStep } from '../../model/steps/agent.ts';
import type { Field } from '../../model/steps/fields.ts';
import { printedOutputs } from '../../model/steps/printed.ts';
import { bodyOf } from '../../model/steps/registry.ts';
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
import { checkFlowReference } from './control-flow.ts';
import type { Checker } from './findings.ts';
import { nearMisses } from './near-misses.ts';
import { checkReference, checkStepReference } from './references.ts';
import { inputsSuppliedBy } from './template-names.ts';
import { byId, stepNamed, type TemplateScope } from './template-scope.ts';
import { checkTool } from './tool.ts';
import type { Fault } from './unknown-name.ts';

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
  return rest.join() === 'skipped' && stepNamed(id!, lists)?.step.type === 'merge';
}

function isSecret({ root, names: [name = '', output] }: Reference, { workflow, lists }: TemplateScope): boolean {
  if (root === 'steps' || root === 'previous') {
    const paths = stepNamed(name, lists)?.step.secretOutputs;
    return (
      output !== undefined &&
      Array.isArray(paths) &&
      paths.includes(Object.hasOwn(printedOutputs, output) && paths.includes('stdout') ? 'stdout' : output)
    );
  }
  if (root === 'env' && (isCredentialName(name) || workflow.secrets.includes(`env.${name}`))) return true;
  return root !== 'run' && workflow.secrets.includes(name);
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
  const target = stepNamed(id, scope.lists);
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
