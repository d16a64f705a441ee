import { asText, isObject, member, type Json, type JsonObject, type Path } from '../../model/json.ts';
import { bodyOf, describeStep, idOf, innerLists, innerSteps, recordOf } from '../../model/steps/registry.ts';
import type { Root } from '../../model/templates/expression.ts';
import { referencesOf } from '../../model/templates/references.ts';
import { answerSchema } from '../../model/workflow/answer-schema.ts';
import { triggerInputs } from '../../model/workflow/triggers.ts';
import { inputsSuppliedAt, outputsOf, runMembersIn, waitMembers } from '../check/template-names.ts';
import { allLists } from '../edit/step-lists.ts';
import { awaitable, levelsAt, roundStepsAt, stepNamed } from './scope.ts';

/** Names, each with a line on what it is. */
type Members = [name: string, detail: string][];

const rootMembers: Record<Root, string> = {
  inputs: 'The values that the run was given.',
  steps: 'The outputs of other steps.',
  env: 'Environment variables. Credentials among them are masked.',
  run: 'Facts about this run.',
  previous: 'The outputs of the round before, by id. The first round has none.',
};

const entriesOf = (value: Json | undefined): [string, Json][] => (isObject(value) ? Object.entries(value) : []);

export function stepDetail(step: unknown): string {
  return [recordOf(step)?.label, describeStep(step)].filter(Boolean).join(': ');
}

/** For an input or a field of an answer, which is a type or a map with one. */
function valueDetail(value: Json): string {
  if (!isObject(value)) return asText(value ?? '');
  const parts = [value.type, value.description, value.default === undefined ? '' : `default ${asText(value.default)}`];
  return parts.flatMap((part) => (part ? asText(part) : [])).join(' · ');
}

function namedInTemplates(workflow: Json, wanted: Root, detail: string): Members {
  return allLists(workflow)
    .flat()
    .flatMap(({ step, path }) => {
      const supplied = wanted === 'inputs' ? inputsSuppliedAt(workflow, path) : {};
      return referencesOf(step).flatMap(({ root, names: [name] }): Members =>
        root === wanted && name && !Object.hasOwn(supplied, name) ? [[name, detail]] : [],
      );
    });
}

function inputsAt(workflow: Json, path: Path): Members {
  const declared = member(workflow, 'inputs') ?? undefined;
  const triggers = [member(workflow, 'trigger'), member(workflow, 'triggers')].flat();
  const given = triggers.flatMap((trigger) =>
    Object.entries({
      ...(member(trigger, 'event') ? triggerInputs.file : {}),
      ...(member(trigger, 'webhook') ? triggerInputs.webhook : {}),
    }),
  );
  return [
    ...Object.entries(inputsSuppliedAt(workflow, path)),
    ...entriesOf(declared).map(([name, input]): Members[0] => [name, valueDetail(input)]),
    ...given.map(([name, input]): Members[0] => [name, valueDetail({ ...input })]),
    ...(declared === undefined ? namedInTemplates(workflow, 'inputs', 'An input that a template declares.') : []),
  ];
}

function fieldsIn(schema: Json | undefined, [name, ...rest]: string[]): Members {
  const [fields, items] = [member(schema, 'properties'), member(schema, 'items')];
  if (name !== undefined) return fieldsIn(/^(\d+|\*)$/.test(name) && items ? items : member(fields, name), rest);
  if (isObject(items)) return [['0', valueDetail(items)]];
  return entriesOf(fields).map(([field, value]) => [field, valueDetail(value)]);
}

/** A loop gives the answer of each phase, which has the shape of its contract. */
function answersIn(phases: Json | undefined, [id, ...rest]: string[]): Members {
  const all = Array.isArray(phases) ? phases : [];
  if (id === undefined) return all.map((phase) => [idOf(phase), asText(member(phase, 'name') ?? '')]);
  return fieldsIn(
    member(
      all.find((phase) => idOf(phase) === id),
      'contract',
    ),
    rest,
  );
}

function outputsIn(step: unknown, [output, ...rest]: string[]): Members {
  const record = recordOf(step);
  if (!record) return [];
  if (output === undefined) return Object.entries(outputsOf(record));
  if (output === 'data' && 'resumed' in record.outputs) {
    const schema = member(step, 'resumeSchema');
    const plain: JsonObject = { approved: { type: 'boolean', description: 'Whether it was approved.' } };
    const always = !isObject(schema) || member(step, 'onReject') === 'continue' ? [plain] : [];
    return [...always, ...(isObject(schema) ? [schema] : [])].flatMap((each) => fieldsIn(answerSchema(each), rest));
  }
  if (output === 'data') return fieldsIn(member(step, 'schema'), rest);
  if (output === 'phases') return answersIn(member(step, 'phases'), rest);
  const inner = innerSteps(step);
  if (output === 'results') {
    if (rest.length === 0) return [];
    return inner[0]?.path[0] === 'runStep' ? outputsIn(inner[0].step, rest.slice(1)) : stepsIn(inner, rest.slice(1));
  }
  if (output === bodyOf(step)?.output) return stepsIn(inner, rest);
  if (output !== 'result') return [];
  // A branch's result is that of the last step of whichever case is taken.
  const lasts = innerLists(step).flatMap(({ steps }) => steps.slice(-1));
  return lasts.flatMap((last) => outputsIn(last.step, recordOf(last.step)?.outputs.result ? [output, ...rest] : rest));
}

function stepsIn(steps: { step: unknown }[], [id, ...rest]: string[]): Members {
  if (id === undefined) return steps.map(({ step }) => [idOf(step), stepDetail(step)]);
  return steps.flatMap(({ step }) => (idOf(step) === id ? outputsIn(step, rest) : []));
}

/** An item of a matrix has one value of each of its lists. The innermost iterator gives the item. */
function listsOfMatrix(workflow: Json, path: Path): Members {
  let [value, items]: (Json | undefined)[] = [workflow, undefined];
  for (const part of path) {
    if (member(value, 'type') === 'iterator' && (part === 'runStep' || part === 'runSteps'))
      items = member(value, 'items');
    value = Array.isArray(value) ? value[Number(part)] : member(value, String(part));
  }
  return entriesOf(items).map(([name, list]) => [name, `One of ${asText(list)}`]);
}

function candidates(workflow: Json, path: Path, [root, name, ...rest]: string[]): Members {
  if (root === undefined)
    return Object.entries(rootMembers).filter(
      ([root]) => root !== 'previous' || roundStepsAt(workflow, path).length > 0,
    );
  if (root === 'previous') return stepsIn(roundStepsAt(workflow, path), name === undefined ? [] : [name, ...rest]);
  if (root === 'steps') {
    const levels = levelsAt(workflow, path);
    if (name !== undefined) return outputsIn(stepNamed(levels, name)?.step, rest);
    return levels.flatMap(awaitable).map(({ step }) => [idOf(step), stepDetail(step)]);
  }
  if (root === 'inputs' && name === 'wait' && rest.length === 0 && path[0] === 'onWait')
    return Object.entries(waitMembers);
  if (root === 'inputs' && name === 'item' && rest.length === 0) return listsOfMatrix(workflow, path);
  if (name !== undefined) return [];
  if (root === 'inputs') return inputsAt(workflow, path);
  if (root === 'env') return namedInTemplates(workflow, 'env', 'An environment variable.');
  return root === 'run' ? Object.entries(runMembersIn(path[0])) : [];
}

/** The members that may follow `names` in a template of the step at `path`. An inner name shadows an outer one. */
export function membersOf(workflow: Json, path: Path, names: string[]): Map<string, string> {
  const members = new Map<string, string>();
  for (const [name, detail] of candidates(workflow, path, names)) if (!members.has(name)) members.set(name, detail);
  return members;
}
