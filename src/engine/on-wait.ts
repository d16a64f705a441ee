import type { Waiting } from '../model/run/events.ts';
import { describeWaitKey, sectionKey, timeoutKey, tryKey, WAITS_KEY, type Key } from '../model/run/keys.ts';
import type { Step } from '../model/steps/registry.ts';
import { halt, isHalted, type Attempt, type Frame, type Result, type Run } from './frame.ts';
import { insist } from './insist.ts';
import { runGraph } from './run-graph.ts';

/** How long a workflow that has ended lets the steps for its earlier waits go on. */
const GRACE_MS = 10_000;

/** The runtime journals each wait that it announces, so a replay hears of the same ones at the same points. */
async function listen({ runtime }: Run, listeners: NonNullable<Run['waitListeners']>): Promise<void> {
  for (let number = 1; ; number++) {
    const outcome = await runtime.nextWait(tryKey(WAITS_KEY, number));
    if (outcome.status === 'done') for (const listener of listeners) listener(outcome.output as Waiting);
  }
}

/** Runs a workflow's `onWait` steps for each wait within it, beside its other steps, which never wait for them. */
export class OnWait {
  private readonly steps: readonly Step[];
  private readonly parent: Key | undefined;
  private readonly key: Key;
  private readonly runStep: Attempt['runStep'];
  private readonly underWay = new Map<Promise<void>, Frame>();
  private frame: Frame;
  private waits = 0;

  constructor(steps: readonly Step[], frame: Frame, runStep: Attempt['runStep'], parent: Key | undefined) {
    [this.steps, this.frame, this.runStep, this.parent] = [steps, frame, runStep, parent];
    this.key = sectionKey('onWait', parent);
  }

  /** Hears of the waits within the workflow while `work` lasts. */
  async during(work: () => Promise<Result>): Promise<Result> {
    const { run } = this.frame;
    if (!run.waitListeners) void listen(run, (run.waitListeners = new Set()));
    const listener = (waiting: Waiting): void => {
      if (this.parent === undefined || waiting.key.startsWith(`${this.parent}/`)) this.start(waiting);
    };
    run.waitListeners.add(listener);
    const result = await this.placedIn(this.frame, work);
    run.waitListeners.delete(listener);
    return result;
  }

  /** While `work` lasts, the steps run in this frame. They are over when it returns, so its worktree may go. */
  async placedIn(frame: Frame, work: () => Promise<Result>): Promise<Result> {
    const outer = this.frame;
    this.frame = frame;
    const result = await work();
    this.frame = outer;
    if (this.underWay.size > 0) await this.finish();
    return result;
  }

  private start(waiting: Waiting): void {
    const { scope } = this.frame;
    // Clean-up may wait after a cancel.
    const own = { halted: false, parent: isHalted(scope) ? undefined : scope };
    const frame: Frame = { ...this.frame, scope: own, cleansUp: true, tells: true };
    const telling = this.tell(waiting, tryKey(this.key, ++this.waits), frame).then(
      () => void this.underWay.delete(telling),
    );
    this.underWay.set(telling, frame);
  }

  private async tell(waiting: Waiting, key: Key, frame: Frame): Promise<void> {
    const { runtime } = frame.run;
    const wait = await insist(runtime, describeWaitKey(key), { type: 'describeWait', waiting, timeoutMs: 60_000 });
    if (wait.status !== 'done') return;
    let ran = false;
    const runStep: Attempt['runStep'] = async (...given) => {
      const result = await this.runStep(...given);
      ran ||= result.status === 'completed';
      return result;
    };
    const inner = { ...frame, inputs: { ...frame.inputs, wait: wait.output } };
    const { status } = await runGraph(this.steps, { key, outer: frame.list }, inner, runStep, true);
    if (status === 'completed' && ran) runtime.told?.(waiting.key);
  }

  private async finish(): Promise<void> {
    const { runtime } = this.frame.run;
    const timer = timeoutKey(tryKey(this.key, this.waits));
    void runtime.sleep(timer, { kind: 'wait', ms: GRACE_MS }).then(({ status }) => {
      if (status !== 'done') return;
      for (const frame of this.underWay.values()) halt(frame);
      runtime.abort(this.key);
    });
    await Promise.all(this.underWay.keys());
    runtime.abort(timer);
  }
}
