import { DURATION_PATTERN } from '../src/model/duration.ts';
import { mapValues } from '../src/model/json.ts';
import { wordsOf, type Field } from '../src/model/steps/fields.ts';
import { phaseSchema } from '../src/model/steps/loop.ts';
import { stepRecords, stepTypes } from '../src/model/steps/registry.ts';
import { loopFileSchema } from '../src/model/workflow/loop-file.ts';
import { playbookSchema } from '../src/model/workflow/playbook.ts';
import { workflowSchema } from '../src/model/workflow/workflow.ts';

type Schema = Record<string, unknown>;

const OUR_KEYWORDS = ['template', 'editor', 'form', 'duration', 'expected'];
const ASSERTIONS = [
  'type',
  'required',
  'additionalProperties',
  'minimum',
  'maximum',
  'exclusiveMinimum',
  'minLength',
  'minItems',
  'maxItems',
  'pattern',
];
const step = { $ref: '#/definitions/step' };

function convert(field: Field, strict: boolean): Schema {
  const inner = (each: unknown): Schema => convert(each as Field, strict);
  const dropped = ['anyOf', 'const', 'patternProperties', ...OUR_KEYWORDS, ...(strict ? [] : ASSERTIONS)];
  const schema: Schema = Object.fromEntries(Object.entries(field).filter(([name]) => !dropped.includes(name)));
  const words = field.type === 'boolean' && !strict ? [true, false] : wordsOf(field);
  if (words) schema[strict ? 'enum' : 'examples'] = words;
  else if (field.anyOf) schema[strict ? 'anyOf' : 'allOf'] = (field.anyOf as Field[]).map(inner);
  if (field.properties) schema.properties = mapValues(field.properties as Schema, inner);
  if (field.patternProperties) schema.additionalProperties = inner(Object.values(field.patternProperties as Schema)[0]);
  if (strict && field.duration) Object.assign(schema, { type: ['number', 'string'], pattern: DURATION_PATTERN });
  // A phase says `agent: null` for the orchestrator.
  if (strict && field.description === phaseSchema.properties.agent.description) schema.type = ['string', 'null'];
  if (field.items) schema.items = field.editor === 'steps' ? step : inner(field.items);
  return field.editor === 'step' ? { description: field.description, allOf: [step] } : schema;
}

/**
 * The JSON Schema of a workflow file. The strict one is for other tools. The other only describes and offers, and can
 * fail no file, so that an editor that is given it repeats none of Baton's own messages.
 */
export function fileSchema(strict: boolean): Schema {
  const type = { description: 'What kind of step this is.', [strict ? 'enum' : 'examples']: stepTypes };
  const byType = stepTypes.map((name) => {
    const schema = convert(stepRecords[name].schema, strict);
    return {
      if: { required: ['type'], properties: { type: { const: name } } },
      then: { ...schema, properties: { ...(schema.properties as Schema), type: {} } },
    };
  });
  return {
    $schema: 'http://json-schema.org/draft-07/schema#',
    title: 'Baton workflow',
    allowComments: true,
    allowTrailingCommas: true,
    if: { not: { required: ['steps'] }, anyOf: [{ required: ['phases'] }, { required: ['extends'] }] },
    then: convert(loopFileSchema, strict),
    else: {
      if: { not: { required: ['steps'] }, anyOf: [{ required: ['instructions'] }, { required: ['title'] }] },
      then: convert(playbookSchema, strict),
      else: convert(workflowSchema, strict),
    },
    definitions: {
      step: { ...(strict && { type: 'object', required: ['type'] }), properties: { type }, allOf: byType },
    },
  };
}
