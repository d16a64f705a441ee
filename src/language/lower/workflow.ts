import { messageOf, nearest, offer } from '../../model/errors.ts';
import { isNumber } from '../../model/exact-number.ts';
import { isObject, mapValues, type Json, type JsonObject, type Path } from '../../model/json.ts';
import { mayCleanUp } from '../../model/steps/registry.ts';
import { answerSchema, isJsonSchema } from '../../model/workflow/answer-schema.ts';
import { triggerInputs } from '../../model/workflow/triggers.ts';
import {
  inputBounds,
  isNumeric,
  sections,
  workflowSchema,
  type Input,
  type Workflow,
  type WorkflowSource,
} from '../../model/workflow/workflow.ts';
import { conform } from '../check/conform.ts';
import type { Checker } from '../check/findings.ts';
import { schemaFault } from '../check/json-schema.ts';
import { checkScripts } from '../check/scripts.ts';
import { inputsSuppliedIn } from '../check/template-names.ts';
import type { TemplateScope } from '../check/template-scope.ts';
import { checkTemplates, checkTitle, checkWorktreeTemplates } from '../check/templates.ts';
import { checkToolsInReach } from '../check/tool.ts';
import { coerceInput } from '../inputs.ts';
import { applyDefaults, checkDefaults } from './defaults.ts';
import { checkUniqueIds, everyStep, lowerSteps, type Placed } from './steps.ts';
import { checkTriggerInputs, lowerTriggers } from './triggers.ts';

function lowerInput(name: string, source: unknown, checker: Checker): Input {
  const input = (isObject(source) ? { ...source } : { type: source }) as Input;
  if (input.from && (input.type ??= 'string') !== 'string') {
    const message = `"from" gives text, so "${name}" must have the type string.`;
    checker.add({ code: 'bad-value', message, path: ['inputs', name, 'type'], suggestion: 'string' });
  }
  const { type } = input;
  for (const bound of inputBounds)
    if (input[bound] !== undefined && !isNumeric(type)) {
      const message = `"${bound}" bounds a number, so "${name}" must have the type number or integer.`;
      checker.add({ code: 'bad-value', message, path: ['inputs', name, bound], atKey: true });
    }
  function read(value: Json, as: Input, ...within: Path): Json {
    const path = ['inputs', name, ...within];
    const mayBeText = isNumber(value) ? !type || type === 'string' : typeof value === 'boolean' && type === 'string';
    const spelt = mayBeText ? checker.spelling(path) : undefined;
    try {
      return coerceInput(name, as, spelt ?? value, spelt !== undefined);
    } catch (error) {
      checker.add({ code: 'bad-value', message: messageOf(error), path });
      return value;
    }
  }
  input.enum &&= input.enum.map((value, index) => read(value, { type }, 'enum', index));
  if (input.default !== undefined) input.default = read(input.default, input, 'default');
  return input;
}

/** A variable may be listed by its bare name, in capitals or as a template has it. It is pinned with the run as `env.NAME`. */
function lowerSecrets({ secrets, inputs, openInputs, env }: Workflow, checker: Checker): string[] {
  const known = Object.keys(inputs);
  return secrets.flatMap((name, index) => {
    if (known.includes(name)) return name;
    const suggestion = nearest(name, known);
    const isVariable = name.startsWith('env.') || env.includes(name) || (/^[A-Z][A-Z\d_]*$/.test(name) && !suggestion);
    const variable = name.replace(/^env\./, '');
    if (isVariable && !env.includes(variable)) env.push(variable);
    // With open inputs, a caller may still give an input of that name.
    if (isVariable) return openInputs ? [...new Set([name, `env.${variable}`])] : `env.${variable}`;
    const message = `"${name}" is not an input.${offer(name, known)} For a variable, write "env.${name}".`;
    if (!openInputs || suggestion)
      checker.add({ code: 'unknown-input', message, path: ['secrets', index], suggestion });
    return name;
  });
}

async function checkSchemas(steps: readonly Placed[], checker: Checker): Promise<void> {
  for (const { step, path, sound } of steps) {
    const check = async (schema: JsonObject, ...field: Path): Promise<void> => {
      const fault = await schemaFault(schema);
      const message = `This is not a valid JSON Schema: ${fault}.`;
      if (fault) checker.add({ code: 'bad-schema', message, path: [...path, ...field], atKey: true });
    };
    if (sound && step.type === 'agent' && step.schema) await check(step.schema, 'schema');
    for (const [index, { contract }] of ((sound && step.type === 'loop' && step.phases) || []).entries())
      if (contract) await check(contract, 'phases', index, 'contract');
    const schema = sound && step.type === 'suspend' && step.resumeSchema;
    if (schema && (isJsonSchema(schema) || Object.values(schema).some(isObject)))
      await check(answerSchema(schema), 'resumeSchema');
  }
}

/** Checks a definition, and resolves it into the form that runs. With problems, the result is good only for showing. */
export async function lowerWorkflow(definition: JsonObject, fallbackId: string, checker: Checker): Promise<Workflow> {
  const { value, fits } = conform(definition, workflowSchema, [], checker);
  const { trigger, triggers: listed, worktree, defaults, ...source } = value as Partial<WorkflowSource>;
  const triggers = fits ? await lowerTriggers({ trigger, triggers: listed, overlap: source.overlap }, checker) : [];
  const given = Object.fromEntries(triggers.flatMap(({ kind }) => Object.entries(triggerInputs[kind])));
  // A trigger with a problem of its own must not make its inputs unknown too.
  const unsure = [trigger ?? [], listed ?? []].flat().length > triggers.length;
  const supplied = (unsure ? Object.values(triggerInputs) : [given]).flatMap((inputs) => Object.keys(inputs));
  const [main = [], onFailure = [], cleanup = [], onWait = []] = sections.map((section) => {
    const steps = Array.isArray(source[section]) ? source[section] : [];
    return lowerSteps(
      steps.map((step, index) => ({ step, path: [section, index] })),
      checker,
    );
  });
  const declared = isObject(source.inputs) ? (source.inputs as JsonObject) : {};
  const workflow: Workflow = {
    ...source,
    id: typeof source.id === 'string' ? source.id : fallbackId,
    inputs: { ...given, ...mapValues(declared, (input, name) => (fits ? lowerInput(name, input, checker) : {})) },
    ...(triggers.length > 0 && { triggers }),
    ...(worktree && { worktree: isObject(worktree) ? worktree : {} }),
    openInputs: source.inputs === undefined,
    secrets: (fits && source.secrets) || [],
    env: [],
    steps: main.map(({ step }) => step),
    onFailure: onFailure.map(({ step }) => step),
    finally: cleanup.map(({ step }) => step),
    onWait: onWait.map(({ step }) => step),
  };
  if (onWait.length === 0) delete workflow.onWait;

  const all = [...main, ...onFailure, ...cleanup, ...onWait];
  checkUniqueIds(all, checker);
  checkWorktreeTemplates({ workflow, lists: [], supplied }, checker);
  const lists = [main, onFailure, cleanup, onWait];
  let scope: TemplateScope = { workflow, lists: [], supplied };
  for (const [index, list] of lists.entries()) {
    const own = Object.keys(inputsSuppliedIn(sections[index]));
    scope = checkTemplates(list, { ...scope, section: sections[index], supplied: [...supplied, ...own] }, checker);
  }
  checkTitle({ workflow, lists: [], supplied }, checker);
  if (fits && defaults) {
    checkDefaults(defaults, { workflow, lists: [], supplied }, checker);
    applyDefaults(defaults, everyStep(all));
  }
  for (const placed of everyStep(all)) checkToolsInReach(placed, checker);
  workflow.secrets = lowerSecrets(workflow, checker);
  if (fits) checkTriggerInputs({ trigger, triggers: listed }, workflow, checker);
  for (const { step, path } of [...onFailure, ...cleanup, ...onWait])
    if (!mayCleanUp(step)) {
      const message = `"${path[0]}" cannot hold ${step.type} steps. Move this one to "steps".`;
      checker.add({ code: 'bad-value', message, path: [...path, 'type'] });
    }
  await checkSchemas(everyStep(all), checker);
  await checkScripts(lists, workflow, checker);
  return workflow;
}
