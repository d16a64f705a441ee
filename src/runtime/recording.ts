import type { Json, JsonObject } from '../model/json.ts';
import type { Batch, Outcome, Report, RunEvent } from '../model/run/events.ts';
import type { Hold } from '../model/run/hold.ts';
import { isAside, type Key } from '../model/run/keys.ts';
import { NO_USAGE, plus, type Usage } from '../model/run/usage.ts';

/** An operation that began and has no outcome. */
export interface Unsettled {
  began: Extract<RunEvent, { type: 'began' }>;
  at: number;
  handle: JsonObject;
  usage?: Usage;
  /** The run's idle time when it began. */
  idleMs: number;
}

/** A journal, arranged for replay. */
export interface Recording {
  seq: number;
  status: 'running' | 'suspended';
  lastAt: number;
  idleMs: number;
  /** In the order in which they first arrived. */
  outcomes: { key: Key; outcome: Outcome }[];
  unsettled: Map<Key, Unsettled>;
  /** Questions of effects that were open when their process was lost. */
  asides: Set<Key>;
  /** The messages that came too late for their agent. */
  missed: Set<Key>;
  held?: Hold;
  reported: Set<string>;
  secrets: Json[];
}

/** What a run did before this process took it over. */
export interface Past {
  recording: Recording;
  rebooted: boolean;
}

export function identityOf(report: Report): string {
  if (report.type === 'detail' && report.name === 'service')
    return `service ${report.key} ${report.value.status} ${report.value.restarts}`;
  return `${report.type} ${report.key} ${report.type === 'detail' ? report.name : ''}`;
}

export function readRecording(batches: readonly Batch[], startedAt: number): Recording {
  const { seq = 0, at: lastAt = startedAt } = batches.at(-1) ?? {};
  const recording: Recording = {
    seq,
    status: 'running',
    lastAt,
    idleMs: 0,
    outcomes: [],
    unsettled: new Map(),
    asides: new Set(),
    missed: new Set(),
    reported: new Set(),
    secrets: [],
  };
  for (const { at, events } of batches)
    for (const event of events) {
      if (event.type === 'spent') {
        const open = recording.unsettled.get(event.key);
        if (open) open.usage = plus(open.usage ?? NO_USAGE, event);
      } else if ((event.type === 'began' || event.type === 'settled') && isAside(event.key))
        recording.asides[event.type === 'began' ? 'add' : 'delete'](event.key);
      else if (event.type === 'began')
        recording.unsettled.set(event.key, { began: event, at, handle: {}, idleMs: recording.idleMs });
      else if (event.type === 'noted') Object.assign(recording.unsettled.get(event.key)?.handle ?? {}, event.handle);
      else if (event.type === 'status') {
        recording.status = event.status;
        recording.idleMs += event.idleMs ?? 0;
      } else if (event.type === 'held') {
        if (event.key === '') recording.held = event.hold;
      } else if (event.type === 'heard') {
        if (!event.taken) recording.missed.add(event.key);
      } else if (event.type === 'settled') {
        recording.unsettled.delete(event.key);
        recording.outcomes.push(event);
      } else {
        recording.reported.add(identityOf(event));
        if (event.type === 'secrets') recording.secrets.push(event.values);
      }
    }
  return recording;
}
