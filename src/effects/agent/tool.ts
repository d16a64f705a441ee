import type { Tools } from '../../agents/opencode/tools/tool-call.ts';
import { plainArguments } from '../../agents/opencode/tools/tool-values.ts';
import type { JsonObject } from '../../model/json.ts';
import type { Effect } from '../../model/steps/effect.ts';
import { EffectFailure, type EffectContext, type EffectHandler } from '../context.ts';
import { exitMessage, TAIL_LENGTH } from '../shell/exit-message.ts';
import { openCodeOf } from './backend.ts';
import { agentLog } from './log.ts';
import { askPerson } from './permissions.ts';
import { collectResult } from './tool-result.ts';

async function call(tools: Tools, effect: Effect<'tool'>, context: EffectContext): Promise<JsonObject> {
  const { tool, args = {}, timeoutMs } = effect;
  const opened = (toolSession: string): void => context.note({ toolSession });
  const request = { directory: context.dir, tool, args: plainArguments(args), timeoutMs, opened };
  const log = context.openLog();
  const backend = openCodeOf(context.host).name;
  const person = askPerson(context, agentLog(log), { asker: 'The step', backend, directory: context.dir });
  const { value, exitCode } = await tools.run(request, person, context.signal);
  let tail = '';
  const result = await collectResult(value, context, (text) => {
    log(text);
    tail = (tail + text).slice(-TAIL_LENGTH);
  });
  if (exitCode) throw new EffectFailure(exitMessage({ code: exitCode, signal: null }, tail, 'output'), { result });
  return { result };
}

/** The lost host's server has ended the tool. Nothing needs its session, so failing to delete that is no error. */
export async function discardSession(
  { toolSession }: JsonObject,
  { host, dir, signal }: EffectContext,
): Promise<undefined> {
  if (typeof toolSession === 'string')
    await openCodeOf(host)
      .using(({ tools }) => tools.discard(dir, toolSession), signal)
      .catch(() => undefined);
}

export const tool: EffectHandler<'tool'> = {
  run: (effect, context) => openCodeOf(context.host).using(({ tools }) => call(tools, effect, context), context.signal),
  recover: (_effect, handle, context) => discardSession(handle, context),
};
