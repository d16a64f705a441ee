import { isDeepStrictEqual } from 'node:util';
import { asText, isObject, member, type Json } from '../model/json.ts';
import type { RunReport } from '../model/run.ts';
import { plain } from './text.ts';

function printed(value: Json): string {
  return value === null ? '' : plain(typeof value === 'string' ? value : JSON.stringify(value, null, 2));
}

/** Whether a script or a tool gave this value, in one of these steps or in a workflow that they ran. */
function isReturned(value: Json, outputs: Json[]): boolean {
  return outputs.some((output) => {
    const inner = member(output, 'steps');
    if (isObject(inner)) return isReturned(value, Object.values(inner));
    return isDeepStrictEqual(member(output, 'result'), value);
  });
}

/** The part of a result that a person came for. What was returned is shown whole, even where it looks like outputs. */
export function resultText({ result, steps }: RunReport): string {
  const outputs = Object.values(steps).map(({ output }) => output);
  if (isReturned(result, outputs)) return printed(result);
  const [verified, rounds, gaps] = ['verified', 'rounds', 'gaps'].map((name) => member(result, name));
  if (typeof verified === 'boolean' && Array.isArray(gaps)) {
    const open = gaps.map((gap) => `\n  - ${asText(gap).split('\n', 1)[0]}`).join('');
    return plain(`${verified ? 'Verified' : 'Not verified: a person stopped it'} in round ${asText(rounds!)}.${open}`);
  }
  const main = ['stdout', 'response', 'content', 'text']
    .map((name) => member(result, name))
    .find((value) => value !== undefined);
  const shown = main ?? result;
  const routine = ['success', 'completed', 'resumed', 'skipped'].some((name) => member(shown, name) === true);
  return routine ? '' : printed(shown);
}
