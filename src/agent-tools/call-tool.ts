import { mismatches } from '../language/check/json-schema.ts';
import { parseNumber } from '../language/inputs.ts';
import { BatonError, offer } from '../model/errors.ts';
import { member, parseJson, stringifyJson, type Json, type JsonObject } from '../model/json.ts';
import { showHiddenCharacters } from '../views/show-hidden-characters.ts';
import { agentTools } from './registry.ts';
import type { AgentTool, ToolContext } from './tool.ts';
import { truncateJson } from './truncate.ts';

/** Models send null or "" for what they mean to leave out, and objects and numbers as text. */
function normalizeArguments({ schema }: AgentTool, given: JsonObject): JsonObject {
  const entries = Object.entries(given).flatMap(([name, value]): [string, Json][] => {
    if (value === null || value === '') return [];
    if (typeof value !== 'string') return [[name, value]];
    const type = member(member(schema.properties, name), 'type');
    return [[name, (type === 'object' ? parseJson(value) : type === 'number' ? parseNumber(value) : value) ?? value]];
  });
  return Object.fromEntries(entries);
}

export async function callTool(name: string, given: JsonObject, context: ToolContext): Promise<string> {
  const tool = agentTools.find((each) => each.name === name);
  const names = agentTools.map((each) => each.name);
  if (!tool) throw new BatonError('unknown-tool', `There is no tool "${name}".${offer(name, names)}`);
  const values = normalizeArguments(tool, given);
  const faults = await mismatches(tool.schema, values);
  if (faults.length > 0)
    throw new BatonError(
      'bad-usage',
      `${faults.join('; ')}. The arguments of ${name} are: ${Object.keys(tool.schema.properties).join(', ')}.`,
    );
  const confirm: ToolContext['confirm'] = (message) =>
    context.confirm(showHiddenCharacters(message)).finally(() => context.signal.throwIfAborted());
  return stringifyJson(truncateJson(await tool.run(values, { ...context, confirm })));
}
