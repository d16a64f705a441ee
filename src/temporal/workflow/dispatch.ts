import { CancellationScope, condition, isCancellation, rootCause } from '@temporalio/workflow';
import type { Outcome } from '../../model/run/events.ts';
import type { RunningEffect } from '../../runtime/operation.ts';
import type { Reporter } from '../../runtime/reporter.ts';
import type { Checkouts, Job } from '../contract.ts';
import { checkoutsOf } from './checkouts.ts';
import { activitiesOn, HEARTBEAT_TIMEOUT_MS, Refusal, Router } from './router.ts';

/** Temporal allows 2,000 pending activities. */
const MOST_PENDING = 1000;

/** Turns effects into activities, no more at once than Temporal allows. */
export class Dispatch {
  /** Activities that Temporal has. */
  pending = 0;
  readonly checkouts: Checkouts;
  private draining = false;
  private readonly router: Router;
  private readonly queue: (() => void)[] = [];

  constructor(commit: string | undefined, checkouts: Checkouts = { groups: {}, sessions: {} }) {
    [this.router, this.checkouts] = [new Router(commit, checkouts), checkouts];
  }

  perform(job: () => Job, reporter: Reporter): RunningEffect {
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
        const { outcome, handle, secrets } = await this.router.send(job()).finally(() => {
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
    const ended = checkoutsOf(this.checkouts).map((checkout) => activitiesOn(checkout).endLeftovers(runId));
    let over = false;
    void Promise.allSettled(ended).then(() => (over = true));
    // A checkout with no worker must not keep a run from being cancelled.
    await condition(() => over, HEARTBEAT_TIMEOUT_MS);
  }

  /** While it drains nothing more is sent, so that the workflow can continue as new. */
  drain(draining: boolean): void {
    this.draining = draining;
    this.admit();
  }

  private admit(): void {
    while (!this.draining && this.pending < MOST_PENDING && this.queue.length > 0) this.queue.shift()!();
  }
}
