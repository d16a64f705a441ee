import { BatonError } from '../model/errors.ts';
import { inMegabytes, limits } from '../model/limits.ts';
import type { TurnOutput } from '../model/script-turn.ts';
import type { Fault } from '../sandbox/protocol.ts';
import { ScriptThreads } from '../sandbox/script-threads.ts';
import type { EffectHandler } from './context.ts';

const createThreads = (): ScriptThreads => new ScriptThreads();

export const turn: EffectHandler<'turn'> = {
  async run({ session, number, start, inputs, ms }, context) {
    const threads = context.host.shared(createThreads);
    const script = `${context.runId} ${session}`;
    const thread = threads.take(script, number - inputs.length);
    if (!thread) return { forgotten: true };
    let log: ((text: string) => void) | undefined;
    const message = `The script computed for more than ${ms} ms without waiting for a call. Does it loop without end?`;
    const ending = await thread.run({
      job: { start, inputs },
      timeLimit: { ms: ms * inputs.length, message },
      signal: context.signal,
      onNotice: (notice) => notice.type === 'log' && (log ??= context.openLog())(notice.text),
    });
    const fits = 'json' in ending && ending.json.length <= limits.outputBytes;
    const output = fits ? (JSON.parse(ending.json) as TurnOutput) : undefined;
    if (output && !output.returned) threads.keep(script, number, thread);
    else void thread.close();
    if (output) return output;
    if ('json' in ending)
      throw new BatonError(
        'too-large',
        `What the script returned or asked for is past the limit of ${inMegabytes(limits.outputBytes)}.`,
      );
    const { fault } = ending as { fault: Fault };
    throw Object.assign(new Error(fault.message), { stack: fault.stack ?? fault.message });
  },
};
