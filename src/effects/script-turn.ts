import { BatonError } from '../model/errors.ts';
import { parseJsonOrThrow } from '../model/json.ts';
import { inMegabytes, limits } from '../model/limits.ts';
import type { ScriptTurn, TurnOutput } from '../model/steps/script-turn.ts';
import { overtime } from '../sandbox/faults.ts';
import type { Fault } from '../sandbox/protocol.ts';
import { ScriptThreads } from '../sandbox/script-threads.ts';
import type { EffectContext, EffectHandler } from './context.ts';

/** Time for the sandbox to interrupt the script itself, so that the error has a line number. After that its thread is ended. */
const GRACE_MS = 2000;

const createThreads = (): ScriptThreads => new ScriptThreads();

export async function takeTurn(
  { session, number, start, inputs, ms }: ScriptTurn,
  threads: ScriptThreads,
  { runId, signal, openLog }: Pick<EffectContext, 'runId' | 'signal'> & { openLog?: EffectContext['openLog'] },
): Promise<TurnOutput> {
  const script = `${runId} ${session}`;
  const thread = threads.take(script, number - inputs.length);
  if (!thread || inputs.length === 0) {
    await thread?.close();
    return { forgotten: true };
  }
  let log: ((text: string) => void) | undefined;
  const ending = await thread.run({
    job: { start, inputs, ms },
    timeLimit: { ms: ms * inputs.length + GRACE_MS, message: overtime(ms) },
    signal,
    onNotice: (notice) => notice.type === 'log' && (log ??= openLog?.())?.(notice.text),
  });
  const fits = 'json' in ending && ending.json.length <= limits.outputBytes;
  const output = fits ? (parseJsonOrThrow(ending.json) as TurnOutput) : undefined;
  if (output?.returned) threads.free(thread);
  else if (output) threads.keep(script, number, thread);
  else void thread.close();
  if (output) return output;
  if ('json' in ending)
    throw new BatonError(
      'too-large',
      `What the script returned or asked for is past the limit of ${inMegabytes(limits.outputBytes)}.`,
    );
  const { fault } = ending as { fault: Fault };
  throw Object.assign(new Error(fault.message), { stack: fault.stack ?? fault.message });
}

export const turn: EffectHandler<'turn'> = {
  run: (effect, context) => takeTurn(effect, context.host.shared(createThreads), context),
};
