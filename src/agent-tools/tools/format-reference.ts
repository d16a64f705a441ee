import type { TObject } from '@sinclair/typebox';
import { waitMembers } from '../../language/check/template-names.ts';
import { mapValues } from '../../model/json.ts';
import { wordsOf, type Field } from '../../model/steps/fields.ts';
import { phaseSchema } from '../../model/steps/loop.ts';
import { flowFields } from '../../model/steps/record.ts';
import { readableOutputs, stepRecords, type StepType } from '../../model/steps/registry.ts';
import { loopFileSchema } from '../../model/workflow/loop-file.ts';
import { playbookSchema } from '../../model/workflow/playbook.ts';
import { triggerInputs, triggerSchema } from '../../model/workflow/triggers.ts';
import { workflowSchema } from '../../model/workflow/workflow.ts';
import { worktreeOptionsSchema } from '../../model/workflow/worktree.ts';

const UNLISTED = ['$schema', 'direction', 'layout'];
/** Shapes that are described once, under these names. */
const NAMED = new Map<unknown, string>([
  [triggerSchema.properties, 'trigger'],
  [phaseSchema.properties, 'phase'],
]);

function shapeOf(field: Field): string {
  const words = wordsOf(field);
  if (words) return words.join('|');
  if (field.duration) return 'duration';
  if (field.anyOf) return (field.anyOf as Field[]).map(shapeOf).join(' or ');
  if (field.editor === 'steps' || field.editor === 'step') return field.editor;
  if (field.items) return `[${shapeOf(field.items as Field)}]`;
  if (field.patternProperties)
    return `map of ${shapeOf(Object.values(field.patternProperties as Record<string, Field>)[0]!)}`;
  if (!field.properties) return (field.type as string | undefined) ?? 'any';
  const inner = Object.entries(field.properties as Record<string, Field>);
  return NAMED.get(field.properties) ?? `{${inner.map(([name, each]) => `${name}: ${shapeOf(each)}`).join(', ')}}`;
}

function keysOf(
  { properties, required = [] }: Pick<TObject, 'properties' | 'required'>,
  names = Object.keys(properties),
): string[] {
  return names
    .filter((name) => !UNLISTED.includes(name))
    .map((name) => {
      const field: Field = properties[name]!;
      const usual = field.default === undefined ? '' : `, default ${JSON.stringify(field.default)}`;
      const need = field.orElse ? `, required without ${field.orElse}` : required.includes(name) ? ', required' : usual;
      return `${name} (${shapeOf(field)}${need}) ${field.description ?? ''}`.trim();
    });
}

const trigger = (): object => ({
  keys: keysOf(triggerSchema),
  rule: 'Each has one of "event" (with "pattern"), "schedule" (a cron expression, or a map whose "at" is "09:30") and "webhook".',
  gives: mapValues(triggerInputs, (inputs) => Object.keys(inputs)),
});

/** What a type's keys do not tell. */
const usages: Partial<Record<StepType, string[]>> = {
  repeat: [
    'Its steps and "until" read {{inputs.index}} (from 0) and the round before as {{previous.<id>.<output>}}, which has no value in the first round, so give a fallback with ??. Later steps read {{steps.<repeat>.last.<id>.<output>}}.',
    'An agent goes on in its session of the round before with session: "{{previous.<its id>.sessionId}}".',
    'To revise until a person approves, end the round with {id: gate, type: suspend, onReject: continue, resumeSchema: {feedback: string}}, set until: "{{steps.gate.data.approved}}", and put {{previous.gate.data.feedback ?? \'\'}} in the prompt.',
  ],
  branch: [
    'The first case whose "when" holds runs its steps, and the last may have no "when". Later steps read {{steps.<branch>.result}} or {{steps.<branch>.steps.<id>.<output>}}.',
    'Use it for one of several ways, or for several steps under one test. A "condition" skips only its own step, and the steps after it still run.',
  ],
};

const onWait = {
  rule: 'Its steps tell someone who is away, as by an http POST to a chat webhook in {{env.NAME}}. They cannot wait for a person or hold other steps.',
  'inputs.wait': waitMembers,
};

function stepReference(type: StepType): object {
  const { description, schema, fields } = stepRecords[type];
  return {
    description,
    keys: keysOf(schema, fields),
    outputs: readableOutputs(stepRecords[type]),
    usage: usages[type],
  };
}

/** The reference for each format and step type, generated from the schemas that validate them. */
export const references: Record<string, () => object> = {
  playbook: () => ({ keys: keysOf(playbookSchema), trigger: trigger(), onWait }),
  steps: () => ({
    keys: keysOf(workflowSchema),
    worktree: keysOf(worktreeOptionsSchema),
    trigger: trigger(),
    everyStep: [
      'id (string)',
      'type (required)',
      'description (string)',
      ...keysOf({ properties: flowFields, required: undefined }),
    ],
    types: mapValues(stepRecords, ({ description }) => description),
    templates:
      '{{inputs.name}}, {{steps.id.output}}, {{env.NAME}}, {{run.id}}, {{run.dir}}, {{run.branch}} and {{run.artifacts}} (a folder outside git for plans and reports), with ! == != < <= > >= && || ??, a ? b : c, lists such as [a, b], contains(whole, part), join(list, separator), json(value) and nothing else. Every step also has the outputs skipped, failed and error. In onFailure and finally: {{run.status}}, {{run.cost}}, {{inputs.error.message}}. Quote a value that starts with {{. Baton quotes values in shell commands itself, and runs them under set -e.',
    durations: 'Write 30s, 5m, 1h 30m or 2d. A bare number is milliseconds.',
    onWait,
    next: 'Ask for the topic "step:<type>" of each type that you use, for its keys and outputs.',
  }),
  loop: () => ({ keys: keysOf(loopFileSchema), phase: keysOf(phaseSchema), onWait }),
  ...Object.fromEntries(
    (Object.keys(stepRecords) as StepType[]).map((type) => [`step:${type}`, () => stepReference(type)]),
  ),
};
