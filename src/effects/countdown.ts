import { LONGEST_TIMER_MS } from '../model/format.ts';

/** A timer that can be paused. It runs on the monotonic clock, so it does not count the time that a machine sleeps. */
export class Countdown {
  private remaining: number;
  private readonly onEnd: () => void;
  private timer: NodeJS.Timeout | undefined;
  private since = 0;

  constructor(ms: number, onEnd: () => void) {
    this.remaining = ms;
    this.onEnd = onEnd;
    this.resume();
  }

  pause(): void {
    if (!this.timer) return;
    clearTimeout(this.timer);
    this.timer = undefined;
    this.remaining -= performance.now() - this.since;
  }

  resume(): void {
    this.since = this.timer ? this.since : performance.now();
    this.timer ??= setTimeout(() => this.check(), Math.max(0, Math.min(this.remaining, LONGEST_TIMER_MS)));
  }

  private check(): void {
    this.pause();
    if (this.remaining > 0) this.resume();
    else this.onEnd();
  }
}
