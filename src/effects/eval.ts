import { MAY_BE_RESPELT, parseJsonOrThrow, stringifyJson, type Json } from '../model/json.ts';
import { isBytes, type Bytes } from '../model/originals.ts';
import type { Oversize } from '../model/steps/effect.ts';
import { notTextError, oversizeError } from '../model/templates/evaluate.ts';
import { SandboxPool } from '../sandbox/pool.ts';
import { childEnv } from '../system/child-env.ts';
import type { EffectContext, EffectHandler } from './context.ts';

const DEFAULT_MS = 30_000;
const MAKES_LONG_NUMBERS = /\b(parse|BigInt|\d+n)\b/;

const createPool = (): SandboxPool => new SandboxPool();

/** Past the limit on outputs, text is kept on disk as it is, and any other value as JSON. */
function resultOf(json: string, context: EffectContext): Json {
  const isText = json.startsWith('"');
  const capture = context.capture();
  capture.write(isText ? (JSON.parse(json) as string) : json);
  const kept = capture.end();
  return isText || typeof kept !== 'string' ? kept : parseJsonOrThrow(json);
}

export const evaluate: EffectHandler<'eval'> = {
  async run({ script, scriptTimeout: ms = DEFAULT_MS, inputs, steps, previous }, context) {
    const env = /\benv\b/.test(script) ? childEnv(context.host.env) : {};
    const view = stringifyJson({ inputs, steps, ...(previous && { previous }) });
    const keepsNumbers = MAKES_LONG_NUMBERS.test(script) || /\bjson\b/.test(script) || MAY_BE_RESPELT.test(view);
    let log: ((text: string) => void) | undefined;
    const ending = await context.host.shared(createPool).run(context.runId, {
      job: { script, view, env, keepsNumbers },
      timeLimit: { ms, message: `The script ran for more than ${ms} ms. If it needs longer, raise "scriptTimeout".` },
      signal: context.signal,
      onNotice(notice) {
        if (notice.type === 'env') context.readEnv(notice.name, env[notice.name]!);
        else (log ??= context.openLog())(notice.text);
      },
    });
    if ('json' in ending) return { result: resultOf(ending.json, context) };
    if ('unreadable' in ending) {
      const [path, mark] = JSON.parse(ending.unreadable) as [string, Oversize | Bytes];
      throw isBytes(mark) ? notTextError(path) : oversizeError(path, mark);
    }
    const { message, stack = message } = ending.fault;
    throw Object.assign(new Error(message), { stack });
  },
};
