import { answerJson, jsonInProse } from '../../agents/answer-json.ts';
import { mismatches } from '../../language/check/json-schema.ts';
import { member, stringifyJson, type JsonObject } from '../../model/json.ts';
import type { Effect } from '../../model/steps/effect.ts';
import { findingsSchema, readFindings } from '../problems/findings.ts';

type AnswerFormat = Pick<Effect<'agent'>, 'schema' | 'findings'>;

/** What an answer's JSON must fit. Beside findings, the step's own schema is that of `data`. */
function answerSchema({ schema, findings }: AnswerFormat): JsonObject | undefined {
  if (!findings) return schema;
  const properties = { findings: findingsSchema, ...(schema && { data: schema }) };
  return { type: 'object', required: Object.keys(properties), properties };
}

/** The words that ask for the JSON, where a step wants any. */
export function schemaInstruction(format: AnswerFormat): string | undefined {
  const shape = answerSchema(format);
  return shape && `End your answer with one \`\`\`json block that fits this JSON Schema:\n${stringifyJson(shape)}`;
}

/** The outputs that an answer gives, which hold only where it has no `faults`. */
export async function readAnswer(
  text: string,
  { schema, findings }: AnswerFormat,
  directory: string,
  workspace = directory,
): Promise<{ outputs: JsonObject; faults: string[] }> {
  if (!schema && !findings) return { outputs: { data: answerJson(text) }, faults: [] };
  const json = answerJson(text) ?? jsonInProse(text, !findings && schema?.type === 'array' ? 'array' : 'objects');
  if (json === null && !/^\s*null\s*$/m.test(text)) return { outputs: {}, faults: ['it holds no valid JSON'] };
  if (!findings) return { outputs: { data: json }, faults: await mismatches(schema!, json) };
  const found = await readFindings(json, directory, workspace);
  const data = schema ? member(json, 'data') : json;
  const faults = data === undefined ? ['"data" is missing'] : schema ? await mismatches(schema, data) : [];
  return { outputs: { data: data ?? null, findings: found.findings }, faults: [...found.faults, ...faults] };
}
