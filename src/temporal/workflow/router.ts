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
import { doorOf, type Activities, type Done, type Homes, type Job } from '../contract.ts';

export const HEARTBEAT_TIMEOUT_MS = 10_000;
/** A refusal may come from one worker among several that would not refuse. */
const [MOST_REFUSALS, REFUSAL_PAUSE_MS] = [12, 100];

/** An effect keeps its own time, since that stands still while a person is asked. */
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
const unlessGone = (home: string): Activities =>
  activitiesOn(doorOf(home), { scheduleToStartTimeout: HEARTBEAT_TIMEOUT_MS });

export class Refusal extends Error {}

/** Sends each effect to the checkout that holds its files. */
export class Router {
  private readonly commit: string | undefined;
  private readonly homes: Homes;
  /** The groups that are looking for a checkout, and the run itself under ''. */
  private readonly seeking = new Map<string, Promise<unknown>>();

  constructor(commit: string | undefined, homes: Homes) {
    [this.commit, this.homes] = [commit, homes];
  }

  async send(given: Job): Promise<Done> {
    const { homes } = this;
    const { effect, runId } = given;
    if (!homes.own) return (await this.seek('', () => this.claim(runId))) ?? this.send(given);
    const job = { ...given, origin: { home: homes.own, commit: homes.commit } };
    const session = effect.type === 'agent' ? effect.session : undefined;
    if (session !== undefined)
      return Object.hasOwn(homes.sessions, session) ? this.follow(job, homes.sessions[session]!) : this.atHome(given);
    const group = effect.spread;
    if (!group || this.namesWorktree(job)) return this.atHome(given);
    if (homes.groups[group]) return this.follow(job, homes.groups[group]);
    if (homes.moved && !this.seeking.has(group)) return this.atHome(given);
    return (await this.seek(group, () => this.offer(job, group))) ?? this.send(given);
  }

  /** One effect of a group looks for a checkout, and the others wait for it. */
  private async seek(group: string, look: () => Promise<Done | void>): Promise<Done | void> {
    const other = this.seeking.get(group);
    if (other) return void (await Promise.race([other, CancellationScope.current().cancelRequested]));
    const looking = look().finally(() => this.seeking.delete(group));
    this.seeking.set(group, Promise.allSettled([looking]));
    return looking;
  }

  private async claim(runId: string): Promise<void> {
    for (let refusals = 1; ; refusals++) {
      const taken = await activitiesOn(undefined).claim(this.commit, runId);
      if ('home' in taken) return void Object.assign(this.homes, { own: taken.home, commit: taken.commit });
      if (refusals >= MOST_REFUSALS) throw new Refusal(taken.refused);
      await sleep(REFUSAL_PAUSE_MS);
    }
  }

  private async offer(job: Job, group: string): Promise<Done | void> {
    for (let refusals = 0; refusals < MOST_REFUSALS;) {
      const taken = await activitiesOn(undefined).offer(job);
      if ('refused' in taken) refusals++;
      if (!('home' in taken)) continue;
      // Whoever found the try lost has none of its files.
      if (taken.outcome.status !== 'interrupted') this.homes.groups[group] = taken.home;
      return this.bringHome(taken, taken.home);
    }
    this.homes.groups[group] = this.homes.own!;
  }

  private async atHome(job: Job): Promise<Done> {
    const done = await activitiesOn(this.homes.own).perform(job);
    const merged = job.effect.type === 'merge' && 'output' in done.outcome && done.outcome.output?.merged;
    if (Array.isArray(merged) && merged.length > 0) this.homes.moved = true;
    return done;
  }

  private async follow(job: Job, home: string): Promise<Done> {
    try {
      return await this.bringHome(await unlessGone(home).perform(job), home);
    } catch (error) {
      if (!((error as Error).cause instanceof TimeoutFailure)) throw error;
      const { groups } = this.homes;
      if (groups[job.effect.spread ?? ''] === home) delete groups[job.effect.spread!];
      return { outcome: { status: 'interrupted', rebooted: false }, secrets: [] };
    }
  }

  private namesWorktree({ effect }: Job): boolean {
    const { worktrees } = this.homes;
    return worktrees !== undefined && JSON.stringify(effect).includes(JSON.stringify(worktrees).slice(1, -1));
  }

  /** The far worktree goes only once the run's own checkout has its branch. */
  private async bringHome(done: Done, from: string): Promise<Done> {
    const { parcel, handle } = done;
    if (typeof handle?.sessionId === 'string') this.homes.sessions[handle.sessionId] = from;
    if (!parcel) return done;
    const { output } = done.outcome as Extract<Outcome, { status: 'done' }>;
    try {
      const { worktreeDir, folder } = await activitiesOn(doorOf(this.homes.own!)).receive(parcel);
      this.homes.worktrees = folder;
      await Promise.allSettled([unlessGone(from).release(parcel)]);
      return { ...done, outcome: { status: 'done', output: { ...output, worktreeDir } } };
    } catch (error) {
      if (isCancellation(error)) throw error;
      const kept = `It is kept by the worker ${from}, in ${output.worktreeDir as string}.`;
      const message = `The branch ${parcel.branch} could not be brought home: ${rootCause(error)}\n${kept}`;
      return { ...done, outcome: { status: 'failed', error: { message }, output } };
    }
  }
}
