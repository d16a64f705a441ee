import { nearest } from '../../model/errors.ts';
import { isObject, member, type Json } from '../../model/json.ts';
import { idOf } from '../../model/steps/registry.ts';
import { answerSchema } from '../../model/workflow/answer-schema.ts';
import type { Placed } from '../lower/steps.ts';
import { unknownName, type Fault } from './unknown-name.ts';

/** With one of these, a value may have fields that `properties` does not list. */
const OPENING = ['additionalProperties', 'patternProperties', '$ref', 'allOf', 'anyOf', 'oneOf', 'then', 'else'];

function checkIn(schema: Json | undefined, [name, ...rest]: string[], owner: string): Fault | undefined {
  if (!isObject(schema) || name === undefined) return undefined;
  if (schema.items && /^\d+$/.test(name)) return checkIn(schema.items, rest, owner);
  const { properties, required } = schema;
  if (!isObject(properties)) return undefined;
  if (Object.hasOwn(properties, name)) return checkIn(properties[name], rest, owner);
  const known = Object.keys(properties);
  if (known.length === 0 || OPENING.some((keyword) => schema[keyword]) || [required].flat().includes(name))
    return undefined;
  return { ...unknownName('unknown-output', `${owner} has no field "${name}".`, name, known), severity: 'warning' };
}

/** Checks the names that follow a step's id against the schema of the answer that they lead into. */
export function checkAnswerPath({ step, inner, sound }: Placed, [output, ...rest]: string[]): Fault | undefined {
  if (!sound) return undefined;
  if (step.type === 'agent' && output === 'data') return checkIn(step.schema, rest, `The schema of "${step.id}"`);
  // A rejection gives `approved` whatever the schema says.
  if (step.type === 'suspend' && output === 'data' && rest[0] !== 'approved') {
    const fault =
      step.resumeSchema && checkIn(answerSchema(step.resumeSchema), rest, `The resumeSchema of "${step.id}"`);
    const isMisspelt = (!step.resumeSchema || fault?.within?.[0] === rest[0]) && nearest(rest[0] ?? '', ['approved']);
    const what = `The answer of "${step.id}" has no field "${rest[0]}".`;
    return isMisspelt && !fault?.suggestion
      ? { ...unknownName('unknown-output', what, rest[0]!, ['approved']), severity: 'warning' }
      : fault;
  }
  if (step.type === 'loop' && output === 'phases') {
    const phase = step.phases?.find((each) => idOf(each) === rest[0]);
    return checkIn(member(phase, 'contract'), rest.slice(1), `The contract of "${rest[0]}"`);
  }
  if (step.type !== 'iterator' || output !== 'results') return undefined;
  const target = step.runSteps ? inner.find((each) => each.step.id === rest[1]) : inner[0];
  return target && checkAnswerPath(target, rest.slice(step.runSteps ? 2 : 1));
}
