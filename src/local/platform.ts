import { endLeftovers } from '../effects/background-processes.ts';
import type { EffectHost } from '../effects/context.ts';
import { Countdown } from '../effects/countdown.ts';
import type { Masker } from '../effects/masker.ts';
import { perform, recover } from '../effects/perform.ts';
import type { Platform } from '../runtime/platform.ts';
import { setAlarm } from './alarm.ts';

/** What the supervisor gives a run that it owns. */
export type Ownership = Pick<Platform, 'readSignals' | 'released'>;

/** Effects and timers in this process. */
export function localPlatform(
  site: { host: EffectHost; runId: string; masker: Masker },
  recorder: Platform['recorder'],
  ownership: Ownership,
): Platform {
  return {
    ...ownership,
    recorder,
    parks: true,
    now: () => Date.now(),
    later: (task) => void setImmediate(task),
    setTimer: (kind, until, onDue) =>
      kind === 'budget' ? new Countdown(until - Date.now(), onDue) : { pause: setAlarm(until, onDue) },
    perform: (key, effect, reporter) => perform(effect, Object.assign(reporter, site, { key })),
    recover: (key, effect, { handle, usage }, reporter) =>
      recover(effect, handle, { ...reporter, ...site, key, spentBefore: usage }),
    endLeftovers: () => endLeftovers(site.runId),
    recordCode: async (moment, worktrees) =>
      (await import('../effects/code/records.ts')).recordCode(site.host, site.runId, moment, worktrees),
  };
}
