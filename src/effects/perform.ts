import { timedOut } from '../engine/time-limit.ts';
import { BatonError, messageOf } from '../model/errors.ts';
import { isDeeperThan, type JsonObject } from '../model/json.ts';
import { limits } from '../model/limits.ts';
import type { Outcome } from '../model/run/events.ts';
import { NO_USAGE, plus } from '../model/run/usage.ts';
import type { Effect, EffectType } from '../model/steps/effect.ts';
import type { RunningEffect } from '../runtime/operation.ts';
import { afterInterruption, aroundEffect } from './checkpoints/around.ts';
import { CutShort, EffectFailure, isSetupFault, type EffectContext, type EffectHandler } from './context.ts';
import { meterOf } from './cost-meter.ts';
import { Countdown } from './countdown.ts';
import { openContext, type TryScope } from './open-context.ts';
import { TryQuestions } from './questions.ts';
import { inTurn } from './shell/process-queue.ts';
import { readVariables } from './shell/read-variables.ts';
import { withNamedWorktrees } from './worktree/named.ts';

const handlers: { [Type in EffectType]: () => Promise<EffectHandler<Type>> } = {
  shell: async () => (await import('./shell/shell.ts')).shell,
  service: async () => (await import('./service/start-service.ts')).service,
  services: async () => (await import('./service/check-services.ts')).services,
  file: async () => (await import('./file.ts')).file,
  tool: async () => (await import('./agent/tool.ts')).tool,
  mcp: async () => (await import('./agent/mcp.ts')).mcp,
  http: async () => (await import('./http/http.ts')).http,
  agent: async () => (await import('./agent/agent.ts')).agent,
  merge: async () => (await import('./worktree/merge.ts')).merge,
  mergeCheck: async () => (await import('./worktree/merge-check.ts')).mergeCheck,
  eval: async () => (await import('./eval.ts')).evaluate,
  baseline: async () => (await import('./baselines.ts')).baseline,
  changes: async () => (await import('./baselines.ts')).changes,
  turn: async () => (await import('./script-turn.ts')).turn,
  openWorktree: async () => (await import('./run-worktree/open.ts')).openRunWorktree,
  closeWorktree: async () => (await import('./run-worktree/commit.ts')).closeRunWorktree,
  folders: async () => (await import('./folders.ts')).folders,
  describeWait: async () => (await import('./describe-wait.ts')).describeWait,
  load: async () => (await import('./load.ts')).load,
};

const loaded = new Map<EffectType, Promise<EffectHandler<EffectType>>>();

function handlerOf(type: EffectType): Promise<EffectHandler<EffectType>> {
  if (!loaded.has(type)) loaded.set(type, handlers[type]());
  return loaded.get(type)!;
}

function failureOf(error: unknown): Outcome & { status: 'failed' } {
  const failure = { message: messageOf(error), ...(isSetupFault(error) && { setup: true as const }) };
  if (error instanceof EffectFailure)
    return {
      status: 'failed',
      error: { ...failure, retryAfterMs: error.retryAfterMs },
      output: isDeeperThan(limits.outputNesting, error.output) ? undefined : error.output,
    };
  return {
    status: 'failed',
    error: { ...failure, stack: error instanceof BatonError ? undefined : (error as Error).stack },
  };
}

const THROUGH_OPENCODE: EffectType[] = ['agent', 'tool', 'mcp'];

function inPlace<Output>(effect: Effect, context: EffectContext, work: () => Promise<Output>): Promise<Output> {
  if (!context.worktree || effect.type === 'eval' || effect.type === 'http') return work();
  const borrows = THROUGH_OPENCODE.includes(effect.type) && !(effect.type === 'agent' && effect.worktree);
  return import('./run-worktree/enter.ts').then(({ inRunWorktree }) => inRunWorktree(context, borrows, work));
}

function supervise<Output extends JsonObject | undefined>(
  effect: Effect,
  scope: TryScope,
  work: (handler: EffectHandler<EffectType>, context: EffectContext) => Promise<Output>,
): RunningEffect<Outcome | Exclude<Output, JsonObject>> {
  const controller = new AbortController();
  /** Why it was cut short, where that is a failure and no cancel. */
  let stopped: string | undefined;
  const stop = (reason: string): void => {
    if (!controller.signal.aborted) stopped = reason;
    controller.abort();
  };
  const countdown = new Countdown(effect.timeoutMs, () => stop(timedOut(effect.timeoutMs)));
  const questions = new TryQuestions(scope, countdown, controller.signal);
  const meter = effect.budgets?.length ? meterOf(scope.host).join(scope.runId, effect.budgets, stop) : undefined;
  let usage = scope.spentBefore ?? NO_USAGE;
  const opened = openContext(
    scope,
    {
      signal: controller.signal,
      ask: (question, withdrawn) => questions.ask(question, withdrawn),
      offTheClock: (wait) => questions.offTheClock(wait),
      spend(total, model) {
        const more = plus(total, usage, -1);
        if (more.tokens <= 0 && more.cost <= 0) return;
        usage = total;
        scope.spent(model ? { ...more, model } : more);
        meter?.add(more);
      },
    },
    effect,
  );
  const run = async (): Promise<Output> => {
    let given: JsonObject | undefined;
    try {
      if (effect.type === 'shell' || effect.type === 'service') readVariables(effect, opened.context);
      const handler = await handlerOf(effect.type);
      controller.signal.throwIfAborted();
      const output = (given = await work(handler, opened.context));
      if (!isDeeperThan(limits.outputNesting, output)) return output;
      throw new BatonError('too-deep', `The output is nested past the limit of ${limits.outputNesting} deep.`);
    } catch (error) {
      if (error instanceof EffectFailure) given = error.output;
      throw error;
    } finally {
      questions.end();
      countdown.pause();
      meter?.leave();
      opened.close(given);
    }
  };
  const outcome = run().then(
    (output) => (output ? { status: 'done' as const, output } : (output as Exclude<Output, JsonObject>)),
    (error: unknown): Outcome => {
      const detail = error instanceof CutShort ? ` ${error.message}` : '';
      if (stopped) return { ...failureOf(error), error: { message: stopped + detail } };
      return controller.signal.aborted ? { status: 'aborted' } : failureOf(error);
    },
  );
  return { outcome, abort: (reason) => controller.abort(reason) };
}

/** Makes one try at an effect, within its time. Both runtimes call this. */
export function perform(effect: Effect, scope: TryScope): RunningEffect {
  return supervise(effect, scope, (handler, context) => {
    const work = (): Promise<JsonObject> =>
      inPlace(effect, context, () =>
        withNamedWorktrees(effect, context, () => aroundEffect(effect, context, (inner) => handler.run(effect, inner))),
      );
    return effect.type === 'shell' ? inTurn(context, work) : work();
  });
}

/** Ends what a lost try left running. Gives an outcome only where the try turns out to have succeeded. */
export function recover(effect: Effect, handle: JsonObject, scope: TryScope): RunningEffect<Outcome | undefined> {
  const patient = { ...effect, timeoutMs: Math.max(effect.timeoutMs, 60_000) };
  const recovery = supervise(patient, scope, (handler, context) => {
    const work = async (): Promise<JsonObject | undefined> => handler.recover?.(effect, handle, context);
    // A command must be ended even where its worktree is gone.
    const ending = effect.type === 'shell' || effect.type === 'service' ? work() : inPlace(effect, context, work);
    return ending.finally(() => afterInterruption(context));
  });
  return { ...recovery, outcome: recovery.outcome.then((ended) => (ended?.status === 'done' ? ended : undefined)) };
}
