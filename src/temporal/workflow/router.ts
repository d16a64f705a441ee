import {
  ActivityCancellationType,
  CancellationScope,
  isCancellation,
  proxyActivities,
  rootCause,
  sleep,
  TimeoutFailure,
  type ActivityOptions,
} from '@temporalio/workflow';
import type { Outcome } from '../../model/run/events.ts';
import { overflowQueue, type Activities, type JobResult, type Checkouts, type Job } from '../contract.ts';

export const HEARTBEAT_TIMEOUT_MS = 10_000;
/** A refusal may come from one worker among several that would not refuse. */
const [MOST_REFUSALS, REFUSAL_PAUSE_MS] = [12, 100];

/** An effect enforces its own timeout, since that is paused while a person is asked. */
export const activitiesOn = (taskQueue: string | undefined, more?: ActivityOptions): Activities =>
  proxyActivities<Activities>({
    taskQueue,
    startToCloseTimeout: '365 days',
    heartbeatTimeout: HEARTBEAT_TIMEOUT_MS,
    cancellationType: ActivityCancellationType.WAIT_CANCELLATION_COMPLETED,
    retry: { initialInterval: 100, maximumInterval: 1000, maximumAttempts: 10 },
    ...more,
  });

/** A run waits for its own checkout for ever, but not for another. */
const activitiesUnlessGone = (checkout: string): Activities =>
  activitiesOn(overflowQueue(checkout), { scheduleToStartTimeout: HEARTBEAT_TIMEOUT_MS });

export class Refusal extends Error {}

/** Sends each effect to the checkout that holds its files. */
export class Router {
  private readonly commit: string | undefined;
  private readonly checkouts: Checkouts;
  /** The groups that are looking for a checkout, and the run itself under ''. */
  private readonly finding = new Map<string, Promise<unknown>>();

  constructor(commit: string | undefined, checkouts: Checkouts) {
    [this.commit, this.checkouts] = [commit, checkouts];
  }

  async send(given: Job): Promise<JobResult> {
    const { checkouts } = this;
    const { effect, runId } = given;
    if (!checkouts.own) return (await this.findCheckout('', () => this.claim(runId))) ?? this.send(given);
    const job = { ...given, origin: { home: checkouts.own, commit: checkouts.commit } };
    const session = effect.type === 'agent' ? effect.session : undefined;
    if (session !== undefined)
      return Object.hasOwn(checkouts.sessions, session)
        ? this.sendToCheckout(job, checkouts.sessions[session]!)
        : this.sendToOwnCheckout(given);
    const group = effect.spread;
    if (!group || this.namesWorktree(job)) return this.sendToOwnCheckout(given);
    if (checkouts.groups[group]) return this.sendToCheckout(job, checkouts.groups[group]);
    if (checkouts.moved && !this.finding.has(group)) return this.sendToOwnCheckout(given);
    return (await this.findCheckout(group, () => this.offer(job, group))) ?? this.send(given);
  }

  /** One effect of a group looks for a checkout, and the others wait for it. */
  private async findCheckout(group: string, find: () => Promise<JobResult | void>): Promise<JobResult | void> {
    const other = this.finding.get(group);
    if (other) return void (await Promise.race([other, CancellationScope.current().cancelRequested]));
    const found = find().finally(() => this.finding.delete(group));
    this.finding.set(group, Promise.allSettled([found]));
    return found;
  }

  private async claim(runId: string): Promise<void> {
    for (let refusals = 1; ; refusals++) {
      const taken = await activitiesOn(undefined).claim(this.commit, runId);
      if ('home' in taken) return void Object.assign(this.checkouts, { own: taken.home, commit: taken.commit });
      if (refusals >= MOST_REFUSALS) throw new Refusal(taken.refused);
      await sleep(REFUSAL_PAUSE_MS);
    }
  }

  private async offer(job: Job, group: string): Promise<JobResult | void> {
    for (let refusals = 0; refusals < MOST_REFUSALS;) {
      const taken = await activitiesOn(undefined).offer(job);
      if ('refused' in taken) refusals++;
      if (!('home' in taken)) continue;
      // The worker that reports an interrupted try is not the one that has its files.
      if (taken.outcome.status !== 'interrupted') this.checkouts.groups[group] = taken.home;
      return this.fetchBranch(taken, taken.home);
    }
    this.checkouts.groups[group] = this.checkouts.own!;
  }

  private async sendToOwnCheckout(job: Job): Promise<JobResult> {
    const done = await activitiesOn(this.checkouts.own).perform(job);
    const merged = job.effect.type === 'merge' && 'output' in done.outcome && done.outcome.output?.merged;
    if (Array.isArray(merged) && merged.length > 0) this.checkouts.moved = true;
    return done;
  }

  private async sendToCheckout(job: Job, checkout: string): Promise<JobResult> {
    try {
      return await this.fetchBranch(await activitiesUnlessGone(checkout).perform(job), checkout);
    } catch (error) {
      if (!((error as Error).cause instanceof TimeoutFailure)) throw error;
      const { groups } = this.checkouts;
      if (groups[job.effect.spread ?? ''] === checkout) delete groups[job.effect.spread!];
      return { outcome: { status: 'interrupted', rebooted: false }, secrets: [] };
    }
  }

  private namesWorktree({ effect }: Job): boolean {
    const { worktrees } = this.checkouts;
    return worktrees !== undefined && JSON.stringify(effect).includes(JSON.stringify(worktrees).slice(1, -1));
  }

  /** The other worker's worktree is removed only once the run's own checkout has its branch. */
  private async fetchBranch(done: JobResult, from: string): Promise<JobResult> {
    const { parcel: transfer, handle } = done;
    if (typeof handle?.sessionId === 'string') this.checkouts.sessions[handle.sessionId] = from;
    if (!transfer) return done;
    const { output } = done.outcome as Extract<Outcome, { status: 'done' }>;
    try {
      const { worktreeDir, folder } = await activitiesOn(overflowQueue(this.checkouts.own!)).receive(transfer);
      this.checkouts.worktrees = folder;
      await Promise.allSettled([activitiesUnlessGone(from).release(transfer)]);
      return { ...done, outcome: { status: 'done', output: { ...output, worktreeDir } } };
    } catch (error) {
      if (isCancellation(error)) throw error;
      const kept = `It is kept by the worker ${from}, in ${output.worktreeDir as string}.`;
      const message = `The branch ${transfer.branch} could not be brought home: ${rootCause(error)}\n${kept}`;
      return { ...done, outcome: { status: 'failed', error: { message }, output } };
    }
  }
}
