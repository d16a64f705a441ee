import { LONGEST_TIMER_MS } from '../../model/format.ts';
import type { TimerHandle } from '../../runtime/operation.ts';

interface Alarm {
  until: number;
  onDue(): void;
}

/**
 * All of a run's timers, on one of Temporal's. With one each, a few thousand waits would fill every new history by
 * themselves, and the workflow would continue as new again at once.
 */
export function alarms(): (until: number, onDue: () => void) => TimerHandle {
  const set = new Set<Alarm>();
  let next = Infinity;
  let timer: ReturnType<typeof setTimeout> | undefined;

  function wakeBy(until: number): void {
    if (until >= next) return;
    if (timer !== undefined) clearTimeout(timer);
    next = until;
    timer = setTimeout(wake, Math.max(1, Math.min(Math.ceil(until - Date.now()), LONGEST_TIMER_MS)));
  }

  function wake(): void {
    [next, timer] = [Infinity, undefined];
    for (const alarm of [...set].sort((a, b) => a.until - b.until)) {
      if (alarm.until > Date.now()) return wakeBy(alarm.until);
      if (set.delete(alarm)) alarm.onDue();
    }
  }

  return (until, onDue) => {
    const alarm = { until, onDue };
    let pausedAt: number | undefined;
    set.add(alarm);
    wakeBy(until);
    return {
      pause() {
        if (set.delete(alarm)) pausedAt = Date.now();
      },
      resume() {
        if (pausedAt === undefined) return;
        alarm.until += Date.now() - pausedAt;
        pausedAt = undefined;
        set.add(alarm);
        wakeBy(alarm.until);
      },
    };
  };
}
