import path from 'node:path';
import type { Effect } from '../model/effect.ts';
import type { JsonObject } from '../model/json.ts';
import { answerJson } from '../opencode/answer-json.ts';
import type { Backend } from '../opencode/backend.ts';
import { OpenCodeService } from '../opencode/opencode-service.ts';
import { logObserver } from './agent-log.ts';
import { EffectFailure, type EffectContext, type EffectHandler, type EffectHost } from './context.ts';

function createService({ programs, root, env, home }: EffectHost): OpenCodeService {
  return new OpenCodeService({ program: programs.opencode, root, env, stateDir: path.join(home, 'opencode') });
}

/** Stops waiting on abort, and lets the work go on: other steps share the server that is starting. */
function unlessAborted<Value>(work: Promise<Value>, signal: AbortSignal): Promise<Value> {
  return new Promise((resolve, reject) => {
    const giveUp = (): void => reject(signal.reason as Error);
    signal.addEventListener('abort', giveUp);
    void work.then(resolve, reject).finally(() => signal.removeEventListener('abort', giveUp));
  });
}

async function ask(backend: Backend, effect: Effect<'agent'>, context: EffectContext): Promise<JsonObject> {
  const { host, signal } = context;
  const inline = effect.agent === undefined;
  const opening = backend.openSession({
    directory: host.root,
    title: `Baton: ${context.key} (${context.runId})`,
    agent: effect.agent,
    model: effect.model,
    system: inline ? effect.system : undefined,
    readOnly: inline,
  });
  const session = await unlessAborted(opening, signal);
  context.note({ sessionId: session.id });

  const { text, tokens, cost, failure } = await session.prompt(effect.prompt, logObserver(context.openLog()), signal);
  context.spend({ tokens, cost });
  const output = { response: text, data: null, tokens, cost, sessionId: session.id };
  if (failure !== undefined) throw new EffectFailure(failure, output);
  return { ...output, data: answerJson(text) };
}

export const agent: EffectHandler<'agent'> = {
  async run(effect, context) {
    context.signal.throwIfAborted();
    const lease = context.host.shared(createService).lease();
    try {
      return await ask(await unlessAborted(lease.backend, context.signal), effect, context);
    } finally {
      lease.release();
    }
  },
};
