import type { Answer, Aside } from '../model/run/events.ts';
import { Countdown } from './countdown.ts';
import type { TryScope } from './open-context.ts';

/** Someone whom `onWait` has told may be asleep. It is bounded still, since the agent's process stays up. */
const TOLD_TIMEOUT_MS = 24 * 3_600_000;

/** The questions of one try. Its clock stands still while any is open, and none outlasts it. */
export class TryQuestions {
  private readonly scope: TryScope;
  private readonly clock: Countdown;
  private readonly signal: AbortSignal;
  private readonly open = new Set<AbortController>();
  private waits = 0;
  private ended = false;

  constructor(scope: TryScope, clock: Countdown, signal: AbortSignal) {
    [this.scope, this.clock, this.signal] = [scope, clock, signal];
  }

  async ask(question: Aside, withdrawn?: AbortSignal): Promise<Answer | undefined> {
    if (this.ended || this.signal.aborted || withdrawn?.aborted) return undefined;
    const withdrawal = new AbortController();
    const { askTimeout } = this.scope.host;
    let deadline = new Countdown(askTimeout, () => withdrawal.abort());
    const told = (): void => {
      if (!this.open.has(withdrawal)) return;
      deadline.pause();
      deadline = new Countdown(Math.max(askTimeout, TOLD_TIMEOUT_MS), () => withdrawal.abort());
    };
    withdrawn?.addEventListener('abort', () => withdrawal.abort());
    this.open.add(withdrawal);
    try {
      return await this.offTheClock(this.scope.ask(question, AbortSignal.any([this.signal, withdrawal.signal]), told));
    } finally {
      deadline.pause();
      this.open.delete(withdrawal);
    }
  }

  async offTheClock<Value>(wait: Promise<Value>): Promise<Value> {
    this.waits++;
    this.clock.pause();
    try {
      return await wait;
    } finally {
      if (--this.waits === 0 && !this.ended) this.clock.resume();
    }
  }

  end(): void {
    this.ended = true;
    for (const withdrawal of this.open) withdrawal.abort();
  }
}
