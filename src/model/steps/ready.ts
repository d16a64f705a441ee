import { Type } from '@sinclair/typebox';
import { messageOf } from '../errors.ts';
import { asText, isObject, member, type Json } from '../json.ts';
import { closed, numberOrTemplate } from './fields.ts';

export type Ready = string | { port?: number | string; log?: string };

export const readyField = Type.Unsafe<Ready>(
  Type.Union(
    [
      Type.String({ minLength: 1 }),
      Type.Object(
        {
          port: Type.Optional(numberOrTemplate(1, { description: 'A port of this machine that it opens.' })),
          log: Type.Optional(
            Type.String({
              minLength: 1,
              description: 'A regular expression for a line that it prints.',
              template: 'strict',
            }),
          ),
        },
        closed,
      ),
    ],
    {
      description: 'With `background`, when the step completes: a URL that answers, `{ port }` or `{ log: pattern }`.',
      expected: 'a URL, { port: 3000 } or { log: pattern }',
      template: 'strict',
      editor: 'json',
    },
  ),
);

function patternFault(pattern: string): string | undefined {
  try {
    return void new RegExp(pattern);
  } catch (error) {
    return `"log" must be a regular expression. ${messageOf(error)}.`;
  }
}

/** What is wrong with a `ready` that has no placeholders left. */
export function readyFault(ready: Json): string | undefined {
  const [port, log] = [member(ready, 'port'), member(ready, 'log')];
  if (isObject(ready) && (port === undefined) === (log === undefined)) return 'Give "ready" either "port" or "log".';
  if (log !== undefined) return patternFault(asText(log));
  if (port !== undefined) {
    const number = Number(asText(port));
    const isPort = Number.isInteger(number) && number >= 1 && number <= 65_535;
    return isPort ? undefined : `"port" is ${asText(port) || 'empty'}. It must be a number from 1 to 65535.`;
  }
  const url = asText(ready).trim();
  if (/^https?:\/\/[^\s/]\S*$/i.test(url) && URL.canParse(url)) return undefined;
  return `"ready" is "${asText(ready)}". Give a URL such as http://localhost:3000, or { port: 3000 } or { log: pattern }.`;
}

export function portOf(ready: Ready | undefined): number | undefined {
  return typeof ready === 'object' && ready.port !== undefined ? Number(asText(ready.port)) : undefined;
}
