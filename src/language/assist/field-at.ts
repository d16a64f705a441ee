import { Type } from '@sinclair/typebox';
import { member, type Json, type Path } from '../../model/json.ts';
import { oneOf, requiredIn, wordsOf, type Field } from '../../model/steps/fields.ts';
import { fieldsOf, recordOf, stepRecords, stepTypes } from '../../model/steps/registry.ts';
import { isLoopFile, loopFileSchema } from '../../model/workflow/loop-file.ts';
import { isPlaybook, playbookSchema } from '../../model/workflow/playbook.ts';
import { workflowSchema } from '../../model/workflow/workflow.ts';

/** What the step records and schemas say about a path in a file. */
export interface Place {
  field?: Field;
  /** The innermost step that is or holds the place. */
  step?: Path;
  /** The field of that step that is or holds the place. */
  owner?: Field;
}

const typeField = oneOf(stepTypes, { description: 'What kind of step this is.' });
const untyped = Type.Object({ id: fieldsOf(stepRecords.shell).id!, type: typeField });

function stepSchema(step: unknown): Field {
  const schema = recordOf(step)?.schema ?? untyped;
  return { ...schema, properties: { ...schema.properties, type: typeField } };
}

const choicesOf = (field: Field): Field[] => (field.anyOf as Field[] | undefined) ?? [field];

export function keysOf(field: Field | undefined): { fields: Record<string, Field>; required: string[] } {
  const map = field && choicesOf(field).find((choice) => choice.properties);
  return { fields: (map?.properties ?? {}) as Record<string, Field>, required: map ? requiredIn(map) : [] };
}

/** The values that a field allows, if it is an enum. */
export function valuesOf(field: Field): string[] {
  return field.type === 'boolean' ? ['true', 'false'] : choicesOf(field).flatMap((choice) => wordsOf(choice) ?? []);
}

function inside(field: Field, name: string | number): Field | undefined {
  if (typeof name === 'number') return field.items as Field | undefined;
  const [each] = Object.values((field.patternProperties ?? {}) as Record<string, Field>);
  return (member(keysOf(field).fields, name) as Field | undefined) ?? each;
}

export function placeAt(workflow: Json, path: Path): Place {
  let place: Place = {
    field: isLoopFile(workflow) ? loopFileSchema : isPlaybook(workflow) ? playbookSchema : workflowSchema,
  };
  let value: Json | undefined = workflow;
  for (const [depth, name] of path.entries()) {
    value = member(value, name);
    const field = place.field && inside(place.field, name);
    const isStep = field?.editor === 'step' || (place.field?.editor === 'steps' && typeof name === 'number');
    if (isStep) place = { field: stepSchema(value), step: path.slice(0, depth + 1) };
    else place = { ...place, field, ...(place.step?.length === depth && { owner: field }) };
  }
  return place;
}
