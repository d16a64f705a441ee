import type { RunEvent } from '../model/run/events.ts';
import { soonest, type Hold } from '../model/run/hold.ts';
import type { Key } from '../model/run/keys.ts';
import type { Operation } from './operation.ts';

/** What is held in a run, and whether that leaves the run as a whole with nothing to do. */
export class Holds {
  /** What the journal last said of the run. */
  ofRun: Hold | undefined;
  private readonly byKey = new Map<Key, Hold>();
  private readonly open: ReadonlyMap<Key, Operation>;
  private readonly record: (event: RunEvent) => void;

  constructor(open: ReadonlyMap<Key, Operation>, record: (event: RunEvent) => void) {
    [this.open, this.record] = [open, record];
  }

  set(key: Key, hold: Hold | undefined): void {
    if (!this.open.has(key)) return;
    if (hold) this.byKey.set(key, hold);
    else this.byKey.delete(key);
    this.record({ type: 'held', key, hold });
  }

  /** A timer is not counted as work, since a script may have one open only to bound a call. */
  update(): void {
    for (const key of this.byKey.keys()) if (!this.open.has(key)) this.byKey.delete(key);
    const works = ({ key, effect }: Operation): boolean => effect !== undefined && !this.byKey.has(key);
    const isHeld = this.byKey.size > 0 && ![...this.open.values()].some(works);
    const hold = isHeld ? soonest([...this.byKey.values()]) : undefined;
    if (hold !== this.ofRun) this.record({ type: 'held', key: '', hold: (this.ofRun = hold) });
  }
}
