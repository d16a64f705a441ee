import { endingOf, listRecords, readRecord } from '../../effects/service/records.ts';
import type { Supervisor } from '../../local/supervisor.ts';
import { messageOf } from '../../model/errors.ts';
import type { RunState } from '../../model/run/fold-run.ts';
import { stepKeyOf } from '../../model/run/keys.ts';
import type { History } from '../../store/history.ts';

const SWEEP_MS = 1000;

interface ServiceWatchParts {
  history: History;
  supervisor: Supervisor;
  /** Where the files of runs are: the workspace's own, and those of runs on Temporal. */
  dataDirs(): string[];
  isTrusted(): boolean;
  warn(message: string): void;
}

/**
 * A parked run has no process, so whichever is up tells it that a service is gone. This also ends the services of a run
 * that ended without its interpreter, as one does that is cancelled without its key, or terminated on Temporal.
 */
export class ServiceWatch {
  private readonly parts: ServiceWatchParts;
  private readonly timer = setInterval(() => void this.sweep(), SWEEP_MS).unref();
  private readonly told = new Set<string>();
  private sweeping: Promise<void> | undefined;

  constructor(parts: ServiceWatchParts) {
    this.parts = parts;
  }

  /** A state with what the run has yet to hear, for a process that only looks at it. */
  current(runId: string, state: RunState): RunState {
    for (const { file } of this.records().filter((each) => each.runId === runId)) {
      const record = readRecord(file);
      const [ending, step] = [endingOf(record), record && state.steps.get(stepKeyOf(record.key))];
      if (!ending || step?.detail?.service?.status !== 'serving') continue;
      const detail = { ...step.detail, service: { ...step.detail.service, ...ending } };
      const steps = new Map(state.steps).set(step.key, { ...step, detail });
      state = { ...state, steps, ...(ending.status === 'died' && { failures: (state.failures ?? 0) + 1 }) };
    }
    return state;
  }

  /** Ends the services of every run that has ended. */
  async endLeftOver(): Promise<void> {
    for (const { runId, file } of this.parts.isTrusted() ? this.records() : [])
      if (this.parts.history.find(runId)?.ended_at)
        await (await import('../../effects/service/end-service.ts')).endService(file, runId);
  }

  async close(): Promise<void> {
    clearInterval(this.timer);
    await this.sweeping;
    await this.endLeftOver().catch((error: unknown) => this.warn(error));
  }

  private records(): ReturnType<typeof listRecords> {
    return this.parts.dataDirs().flatMap(listRecords);
  }

  private warn(error: unknown): void {
    const message = `A run's services could not be looked after. ${messageOf(error)}`;
    if (!this.told.has(message)) this.parts.warn(message);
    this.told.add(message);
  }

  private sweep(): Promise<void> {
    return (this.sweeping ??= this.endLeftOver()
      .then(() => this.raiseAlarms())
      .catch((error: unknown) => this.warn(error))
      .finally(() => (this.sweeping = undefined)));
  }

  private async raiseAlarms(): Promise<void> {
    const { history, supervisor } = this.parts;
    for (const { runId, file } of this.records()) {
      const [record, row] = [readRecord(file), history.find(runId)];
      if (!record || !row || !supervisor.looksAfter(row) || !endingOf(record)) continue;
      if (this.told.has(runId + record.alarm)) continue;
      this.told.add(runId + record.alarm);
      await supervisor.signal(row, [{ key: record.alarm, output: {} }], true);
    }
  }
}
