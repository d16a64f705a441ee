import { isUtf8 } from 'node:buffer';
import { coerceInput } from '../../language/inputs.ts';
import { BatonError } from '../../model/errors.ts';
import { isDeeperThan, isObject, member, parseJson, type JsonObject } from '../../model/json.ts';
import { triggerInputs } from '../../model/workflow/triggers.ts';
import type { Input, Workflow } from '../../model/workflow/workflow.ts';

const DEEPEST = 100;

/** The inputs that a caller may fill, which are not those that triggers supply. */
export function callerInputs({ inputs, triggers = [] }: Workflow): [string, Input][] {
  return Object.entries(inputs).filter(([name]) => !triggers.some(({ kind }) => member(triggerInputs[kind], name)));
}

export function parsePayload(body: Buffer): JsonObject {
  if (!isUtf8(body)) throw new BatonError('bad-input', 'The body is not UTF-8 text, as JSON must be.');
  const payload = parseJson(new TextDecoder().decode(body));
  if (!isObject(payload))
    throw new BatonError('bad-input', 'The body must be a JSON object, such as {}. Send it as application/json.');
  if (isDeeperThan(DEEPEST, payload))
    throw new BatonError('bad-input', `The body is nested more than ${DEEPEST} deep. Send a flatter one.`);
  return payload;
}

export function inputsFrom(workflow: Workflow, body: JsonObject): JsonObject {
  const inputs: JsonObject = {};
  const payload = { ...body };
  for (const [name, input] of callerInputs(workflow)) {
    const value = member(body, name) ?? null;
    if (value === null) continue;
    inputs[name] = value;
    // Masking goes by value, so the payload must spell a secret as the input does.
    if (workflow.secrets.includes(name)) payload[name] = coerceInput(name, input, value, false);
  }
  return { ...inputs, payload };
}
