import {
  ActivityCancellationType,
  CancellationScope,
  condition,
  isCancellation,
  proxyActivities,
  rootCause,
  sleep,
} from '@temporalio/workflow';
import type { Outcome } from '../../model/events.ts';
import type { Performance } from '../../runtime/operation.ts';
import type { Reporter } from '../../runtime/reporter.ts';
import type { Activities, Done, Homes, Job, Taken } from '../contract.ts';

/** Temporal allows 2,000 pending activities. */
const MOST_PENDING = 1000;
const HEARTBEAT_TIMEOUT_MS = 10_000;
/** A refusal may come from one worker among several that would not refuse. */
const [MOST_REFUSALS, REFUSAL_PAUSE_MS] = [12, 100];

/** An effect keeps its own time, since that stands still while a person is asked. */
const activitiesOn = (taskQueue: string | undefined): Activities =>
  proxyActivities<Activities>({
    taskQueue,
    startToCloseTimeout: '365 days',
    heartbeatTimeout: HEARTBEAT_TIMEOUT_MS,
    cancellationType: ActivityCancellationType.WAIT_CANCELLATION_COMPLETED,
    retry: { initialInterval: 100, maximumInterval: 1000, maximumAttempts: 10 },
  });

class Refusal extends Error {}

async function fromAnyWorker<Rest>(
  ask: (activities: Activities) => Promise<Taken<Rest>>,
): Promise<{ home: string } & Rest> {
  for (let refusals = 1; ; refusals++) {
    const taken = await ask(activitiesOn(undefined));
    if ('home' in taken) return taken;
    if (refusals >= MOST_REFUSALS) throw new Refusal(taken.refused);
    await sleep(REFUSAL_PAUSE_MS);
  }
}

/** Sends each effect to the checkout that holds its files. */
export class Dispatch {
  /** Activities that Temporal has. */
  pending = 0;
  /** Nothing more is sent, so that the history can be started afresh. */
  draining = false;
  readonly homes: Homes;
  private readonly commit: string | undefined;
  private readonly settling = new Map<string, Promise<unknown>>();
  private readonly queue: (() => void)[] = [];

  constructor(commit: string | undefined, homes: Homes = {}) {
    [this.commit, this.homes] = [commit, homes];
  }

  perform(job: () => Job, reporter: Reporter): Performance {
    const scope = new CancellationScope();
    let leave = (): void => undefined;
    const outcome = scope
      .run(async (): Promise<Outcome> => {
        const admitted = await new Promise<boolean>((resolve) => {
          leave = () => resolve(false);
          this.queue.push(() => resolve(!scope.consideredCancelled && ++this.pending > 0));
          this.admit();
        });
        if (!admitted) return { status: 'aborted' };
        const { outcome, handle, secrets } = await this.send(job()).finally(() => {
          this.pending--;
          this.admit();
        });
        for (const secret of secrets) reporter.keepSecret(secret);
        if (handle) reporter.note(handle);
        return outcome;
      })
      .catch((error: unknown): Outcome => {
        if (isCancellation(error) || scope.consideredCancelled) return { status: 'aborted' };
        const message = error instanceof Refusal ? error.message : `The worker failed: ${rootCause(error)}`;
        return { status: 'failed', error: { message } };
      });
    return {
      outcome,
      abort() {
        scope.cancel();
        leave();
      },
    };
  }

  async endLeftovers(runId: string): Promise<void> {
    const ended = [...new Set(Object.values(this.homes))].map((home) => activitiesOn(home).endLeftovers(runId));
    let over = false;
    void Promise.allSettled(ended).then(() => (over = true));
    // A checkout with no worker must not keep a run from being cancelled.
    await condition(() => over, HEARTBEAT_TIMEOUT_MS);
  }

  private admit(): void {
    while (!this.draining && this.pending < MOST_PENDING && this.queue.length > 0) this.queue.shift()!();
  }

  /** The first effect of a spread item goes to any worker, and the item's others follow it there. */
  private async send(job: Job): Promise<Done> {
    const group = job.effect.spread ?? '';
    while (!this.homes[group] && this.settling.has(group)) await this.settling.get(group);
    if (this.homes[group]) return (await activitiesOn(this.homes[group]).perform(job)) as Done;
    const finding = fromAnyWorker<Partial<Done>>((any) =>
      group ? any.perform(job, this.commit) : any.claim(this.commit),
    );
    const found = finding
      .then((taken) => ((this.homes[group] = taken.home), taken))
      .finally(() => this.settling.delete(group));
    this.settling.set(group, Promise.allSettled([found]));
    const taken = await found;
    return taken.outcome ? (taken as Done) : this.send(job);
  }
}
