import type { Json } from '../model/json.ts';
import type { Oversize } from '../model/steps/effect.ts';
import { oversizeError } from '../model/templates/evaluate.ts';
import { SandboxPool } from '../sandbox/pool.ts';
import { childEnv } from '../system/child-env.ts';
import type { EffectContext, EffectHandler } from './context.ts';

const DEFAULT_MS = 30_000;

const createPool = (): SandboxPool => new SandboxPool();

/** Past the limit on outputs, text is kept on disk as it is, and any other value as JSON. */
function resultOf(json: string, context: EffectContext): Json {
  const isText = json.startsWith('"');
  const capture = context.capture();
  capture.write(isText ? (JSON.parse(json) as string) : json);
  const kept = capture.end();
  return isText || typeof kept !== 'string' ? kept : (JSON.parse(json) as Json);
}

export const evaluate: EffectHandler<'eval'> = {
  async run({ script, scriptTimeout: ms = DEFAULT_MS, inputs, steps }, context) {
    const env = /\benv\b/.test(script) ? childEnv(context.host.env) : {};
    let log: ((text: string) => void) | undefined;
    const ending = await context.host.shared(createPool).run(context.runId, {
      job: { script, view: JSON.stringify({ inputs, steps }), env },
      timeLimit: { ms, message: `The script ran for more than ${ms} ms. If it needs longer, raise "scriptTimeout".` },
      signal: context.signal,
      onNotice(notice) {
        if (notice.type === 'env') context.readEnv(notice.name, env[notice.name]!);
        else (log ??= context.openLog())(notice.text);
      },
    });
    if ('json' in ending) return { result: resultOf(ending.json, context) };
    if ('oversize' in ending) {
      const [path, mark] = JSON.parse(ending.oversize) as [string, Oversize];
      throw oversizeError(path, mark);
    }
    const { message, stack = message } = ending.fault;
    throw Object.assign(new Error(message), { stack });
  },
};
