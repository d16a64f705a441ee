import { BatonError } from '../errors.ts';
import { asText, type Json } from '../json.ts';
import { isWholeCredential } from '../secrets/variables.ts';
import { describeValue } from './compare.ts';
import { isTruthy, Missing, missingInTest, valueOf, type Values } from './evaluate.ts';
import { MASK } from './render.ts';
import { parseTemplate } from './template.ts';

const oneLine = (condition: string): string => condition.trim().replace(/\s*\n\s*/g, ' ');

/** Throws where the data has another shape than the condition expects, since neither answer would then be true. */
export function conditionHolds(condition: string, values: Values): boolean {
  const onMissing = missingInTest(values);
  try {
    const filled = parseTemplate(condition.trim(), values.previous !== undefined).parts.map((part) =>
      typeof part === 'string' ? part : valueOf(part.expression, values, onMissing),
    );
    return isTruthy(filled.length === 1 ? filled[0]! : filled.map(asText).join(''));
  } catch (error) {
    if (!(error instanceof BatonError)) throw error;
    throw new BatonError(error.code, `The condition ${oneLine(condition)} cannot be judged. ${error.message}`);
  }
}

function factOf(path: string, value: Json | Missing): string {
  if (value instanceof Missing)
    return `${path} ${value.readsAsEmpty ? `is of a ${value.failed ? 'failed' : 'skipped'} step` : 'has no value'}`;
  const isSecret = path.startsWith('env.') && isWholeCredential(path.slice(4), asText(value));
  return `${path} is ${isSecret ? MASK : describeValue(value)}`;
}

/** Undefined where the condition holds. The values come first in the reason, since a narrow view clips its end. */
export function reasonToSkip(condition: string, values: Values): string | undefined {
  const read = new Map<string, Json | Missing>();
  if (conditionHolds(condition, { ...values, onRead: (path, value) => read.set(path, value) })) return undefined;
  if (read.size === 0) return `Its condition is ${oneLine(condition) || 'empty'}`;
  const facts = [...read].map(([path, value]) => factOf(path, value));
  return `${facts.join(' and ')}, so ${oneLine(condition)} is false`;
}
