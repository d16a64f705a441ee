import { on } from 'node:events';
import { parentPort, workerData } from 'node:worker_threads';
import { messageOf } from '../model/errors.ts';
import { openScript, type ScriptContext } from './agent-script.ts';
import { prepareEval } from './eval-script.ts';
import { outOfMemory, TOO_DEEP } from './faults.ts';
import { weightOf, type Ending, type EvalJob, type Notice, type ThreadMessage, type TurnJob } from './protocol.ts';
import { loadQuickJS } from './quickjs.ts';

const MOST_BACKLOG = 256 * 1024;

const backlog = workerData as Int32Array;
const send = (message: ThreadMessage): void => parentPort!.postMessage(message);

/** Blocks while the owner is behind, so that a script that prints without end fills no memory. */
function notify(notice: Notice): void {
  for (let now; (now = Atomics.load(backlog, 0)) > MOST_BACKLOG;) Atomics.wait(backlog, 0, now);
  Atomics.add(backlog, 0, weightOf(notice));
  send(notice);
}

let quickjs = await loadQuickJS();
let context = prepareEval(quickjs, notify);
/** A thread that is given a script turn belongs to that script until it returns. */
let script: ScriptContext | undefined;

async function withTrackedPromises(job: EvalJob | TurnJob): Promise<EvalJob | TurnJob> {
  const written = 'inputs' in job ? job.start?.source : job.script;
  if (written === undefined || !/\b(async|new\s+Promise)\b/.test(written)) return job;
  const source = (await import('./track-async.ts')).trackAsync(written);
  return 'inputs' in job ? { ...job, start: { ...job.start!, source } } : { ...job, script: source };
}

function run(job: EvalJob | TurnJob): { ending: Ending; unusable: boolean } {
  try {
    const ending = 'inputs' in job ? (script ??= openScript(quickjs, notify)).run(job) : context.run(job);
    return { ending, unusable: quickjs.hasGrownLarge() && (script?.hasReturned() ?? true) };
  } catch (error) {
    const message = error instanceof RangeError ? TOO_DEEP : `The sandbox failed: ${messageOf(error)}`;
    return { ending: { fault: { message } }, unusable: true };
  }
}

send({ type: 'ready' });
for await (const [job] of on(parentPort!, 'message')) {
  const { ending, unusable } = run(await withTrackedPromises(job as EvalJob | TurnJob));
  // With no memory left, QuickJS may be unable even to make the error that says so.
  const ranOutOfMemory = quickjs.isOutOfMemory() && !script && !('json' in ending && ending.json);
  send({ type: 'end', ending: ranOutOfMemory ? { fault: outOfMemory } : ending, unusable });
  if (unusable) break;
  if (script && !script.hasReturned()) continue;
  // The next context is made while the engine records this result.
  try {
    script?.dispose();
    context.dispose();
  } catch {
    // QuickJS aborts on finding a leak, as when memory grew during a promise job. The next script must not pay for it.
    quickjs = await loadQuickJS();
  }
  [script, context] = [undefined, prepareEval(quickjs, notify)];
}
