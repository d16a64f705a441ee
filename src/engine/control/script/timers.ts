import type { Outcome } from '../../../model/run/events.ts';
import { interruptedKey, labelOf, timerKey, type Key } from '../../../model/run/keys.ts';
import type { Call } from '../../../model/steps/script-turn.ts';
import { askHowToGoOn } from '../../ask-after-interruption.ts';
import { isHalted, type Attempt } from '../../frame.ts';

interface Timer {
  /** That of its call. */
  id: number;
  ms: number;
  /** The turn in which it was set. */
  turn: number;
  /** Of the operation that is open for it. */
  key: Key;
}

const bySoonest = (one: Timer, other: Timer): number => one.ms - other.ms || one.id - other.id;

/** The `setTimeout` calls of one try of a script. They are no steps, so a rerun never takes one for having fired. */
export class Timers {
  private readonly attempt: Attempt;
  private readonly onDue: (id: number, ms: number) => void;
  private readonly pending = new Map<number, Timer>();
  private readonly waits = new Set<Promise<void>>();
  private turn = 0;

  constructor(attempt: Attempt, onDue: (id: number, ms: number) => void) {
    [this.attempt, this.onDue] = [attempt, onDue];
  }

  get size(): number {
    return this.pending.size;
  }

  /** Takes the calls of one turn that set or clear a timer, and gives the rest. */
  take(calls: Call[]): Call[] {
    this.turn++;
    return calls.filter(({ id, name, args: [given] }) => {
      if (name === 'setTimeout') this.set(id, given as number);
      else if (name === 'clearTimeout') this.clear(given as number);
      else return true;
      return false;
    });
  }

  /** No time passes in a plan, so the next timer fires once there is nothing else to wait for. */
  skipAhead(): void {
    const [next] = [...this.pending.values()].sort(bySoonest);
    if (next) this.fire(next);
  }

  async end(): Promise<void> {
    for (const id of this.pending.keys()) this.clear(id);
    await Promise.all(this.waits);
  }

  private set(id: number, ms: number): void {
    const timer = { id, ms, turn: this.turn, key: timerKey(this.attempt.key, id) };
    this.pending.set(id, timer);
    if (this.attempt.frame.run.presets?.planning) return;
    const waiting: Promise<void> = this.wait(timer).finally(() => this.waits.delete(waiting));
    this.waits.add(waiting);
  }

  private clear(id: number): void {
    const timer = this.pending.get(id);
    if (!timer) return;
    this.pending.delete(id);
    for (const key of [timer.key, interruptedKey(timer.key)]) this.attempt.frame.run.runtime.abort(key);
  }

  private async wait(timer: Timer): Promise<void> {
    const { frame } = this.attempt;
    let until: number | undefined;
    for (; this.pending.has(timer.id); timer.key += '+') {
      const outcome: Outcome = await frame.run.runtime.sleep(timer.key, { kind: 'wait', ms: timer.ms, until });
      if (outcome.status !== 'interrupted' || isHalted(frame.scope)) break;
      // Only a reboot interrupts a timer, and it may have lost the record of the calls that followed.
      const message = `"${labelOf(timer.key)}" was waiting for a timer when the machine restarted, and may have gone on from it.`;
      if (this.pending.has(timer.id) && (await askHowToGoOn(frame, timer.key, message)) !== 'again') break;
      until = outcome.until;
    }
    if (this.pending.has(timer.id)) this.fire(timer);
  }

  /** Timers that are overdue together come in any order, so those that must be due sooner are fired first. */
  private fire(timer: Timer): void {
    const due = [...this.pending.values()].filter((other) => other.turn <= timer.turn && bySoonest(other, timer) <= 0);
    for (const { id, ms } of due.sort(bySoonest)) {
      this.clear(id);
      this.onDue(id, ms);
    }
  }
}
