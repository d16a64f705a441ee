import { answerField, answerForm } from '../../model/answer-schema.ts';
import type { Json, JsonObject } from '../../model/json.ts';
import { askValues } from './ask-values.ts';

/** Asks for the data of an approval by its JSON Schema. */
export async function askAnswer(heading: string, schema: JsonObject): Promise<Json | undefined> {
  if (schema.type !== undefined && schema.type !== 'object')
    return (await askValues(heading, [answerField('answer', schema, false)])).answer;
  const { fields, given } = answerForm(schema);
  return { ...given, ...(await askValues(heading, fields)) };
}
