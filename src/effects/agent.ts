import path from 'node:path';
import { answerJson } from '../opencode/answer-json.ts';
import { OpenCodeService } from '../opencode/opencode-service.ts';
import { logObserver } from './agent-log.ts';
import { EffectFailure, type EffectHandler, type EffectHost } from './context.ts';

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

export const agent: EffectHandler<'agent'> = {
  async run(effect, context) {
    const { host, signal } = context;
    signal.throwIfAborted();
    const inline = effect.agent === undefined;
    const backend = await unlessAborted(host.shared(createService).backend(), signal);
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
    const output = { response: text, data: null, tokens, cost, sessionId: session.id };
    if (failure !== undefined) throw new EffectFailure(failure, output);
    return { ...output, data: answerJson(text) };
  },
};
