import { answerSchema, isJsonSchema } from '../model/answer-schema.ts';
import { messageOf, nearest, offer } from '../model/errors.ts';
import { isObject, mapValues, type Json, type JsonObject, type Path } from '../model/json.ts';
import { sections, workflowSchema, type Input, type Workflow, type WorkflowSource } from '../model/workflow.ts';
import { checkScripts } from './check-scripts.ts';
import { checkTemplates, type Sight } from './check-templates.ts';
import { conform } from './conform.ts';
import type { Checker } from './findings.ts';
import { coerceInput } from './inputs.ts';
import { schemaFault } from './json-schema.ts';
import { checkUniqueIds, everyStep, lowerSteps, type Placed } from './lower-steps.ts';

function lowerInput(name: string, source: unknown, checker: Checker): Input {
  const input = (isObject(source) ? { ...source } : { type: source }) as Input;
  const spelt = (value: Json, ...path: Path): Json =>
    (input.type === 'string' && typeof value === 'number' && checker.spelling(['inputs', name, ...path])) || value;
  try {
    const { type } = input;
    input.enum &&= input.enum.map((value, index) => coerceInput(name, { type }, spelt(value, 'enum', index), false));
    if (input.default !== undefined) input.default = coerceInput(name, input, spelt(input.default, 'default'), false);
  } catch (error) {
    checker.add({ code: 'bad-value', message: messageOf(error), path: ['inputs', name, 'default'] });
  }
  return input;
}

function checkSecrets({ secrets, inputs, openInputs }: Workflow, checker: Checker): void {
  secrets.forEach((name, index) => {
    const path = ['secrets', index];
    const known = Object.keys(inputs);
    const suggestion = nearest(name, known);
    if (!known.includes(name) && (!openInputs || suggestion))
      checker.add({
        code: 'unknown-input',
        message: `"${name}" is not an input.${offer(name, known)}`,
        path,
        suggestion,
      });
  });
}

async function checkSchemas(steps: readonly Placed[], checker: Checker): Promise<void> {
  for (const { step, path, sound } of steps) {
    const schema = sound && step.type === 'suspend' && step.resumeSchema;
    if (!schema || !(isJsonSchema(schema) || Object.values(schema).some(isObject))) continue;
    const fault = await schemaFault(answerSchema(schema));
    const message = `This is not a valid JSON Schema: ${fault}.`;
    if (fault) checker.add({ code: 'bad-schema', message, path: [...path, 'resumeSchema'], atKey: true });
  }
}

/** Checks a definition, and resolves it into the form that runs. With problems, the result is good only for showing. */
export async function lowerWorkflow(definition: JsonObject, fallbackId: string, checker: Checker): Promise<Workflow> {
  const { value, fits } = conform(definition, workflowSchema, [], checker);
  const source = value as Partial<WorkflowSource>;
  const [main = [], onFailure = [], cleanup = []] = sections.map((section) => {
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
    inputs: mapValues(declared, (input, name) => (fits ? lowerInput(name, input, checker) : {})),
    openInputs: source.inputs === undefined,
    secrets: (fits && source.secrets) || [],
    env: [],
    steps: main.map(({ step }) => step),
    onFailure: onFailure.map(({ step }) => step),
    finally: cleanup.map(({ step }) => step),
  };

  checkUniqueIds([...main, ...onFailure, ...cleanup], checker);
  let sight: Sight = checkTemplates(main, { workflow, lists: [], supplied: [] }, checker);
  sight = checkTemplates(onFailure, { ...sight, supplied: [...sight.supplied, 'error'] }, checker);
  checkTemplates(cleanup, sight, checker);
  checkSecrets(workflow, checker);
  for (const { step, path } of [...onFailure, ...cleanup])
    if (step.type === 'suspend' || step.type === 'iterator') {
      const message = `"${path[0]}" cannot hold ${step.type} steps. Move this one to "steps".`;
      checker.add({ code: 'bad-value', message, path: [...path, 'type'] });
    }
  await checkSchemas(everyStep(main), checker);
  await checkScripts([main, onFailure, cleanup], workflow, checker);
  return workflow;
}
