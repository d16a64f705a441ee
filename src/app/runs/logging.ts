import { messageOf } from '../../model/errors.ts';
import type { RunEvent } from '../../model/run/events.ts';
import { labelOf, parentOf, type Key } from '../../model/run/keys.ts';
import type { LogChunk } from '../../model/run/summary.ts';
import { summaryOf, type History } from '../../store/history.ts';
import { failuresMark } from '../../views/labels.ts';
import type { LogContext, Logger, LogLevel } from '../logger.ts';

const MOST_OUTPUT_LINES = 200;

interface Run {
  workflowId: string;
  runId: string;
}

export interface RunLogParts {
  logger: Logger;
  history: History;
  readLog(runId: string, key: Key): LogChunk;
  warn(message: string): void;
}

/** Tells a logger what this process's runs do. It sees only what is stored, so secrets are masked already. */
export class RunLog {
  private readonly parts: RunLogParts;
  /** When each running step began, by run. */
  private readonly starts = new Map<string, Map<Key, number>>();
  private warned = false;

  constructor(parts: RunLogParts) {
    this.parts = parts;
  }

  started(run: Run, source: string): void {
    this.guarded(() => this.parts.logger.info(`Workflow ${run.workflowId} started`, { ...run, metadata: { source } }));
  }

  committed({ workflowId, runId, events }: Run & { events: RunEvent[] }): void {
    for (const event of events) this.guarded(() => this.tell({ workflowId, runId }, event));
  }

  /** A logger is someone else's code, and its fault must not stop a run. */
  private guarded(work: () => void): void {
    try {
      work();
    } catch (error) {
      if (!this.warned) this.parts.warn(`The logger failed: ${messageOf(error)}`);
      this.warned = true;
    }
  }

  private tell(run: Run, event: RunEvent): void {
    const { logger, history } = this.parts;
    if (event.type === 'status') {
      const parked = event.status === 'suspended';
      if (parked) this.starts.delete(run.runId);
      return logger.info(`Workflow ${run.workflowId} ${parked ? 'is waiting for a person' : 'resumed'}`, run);
    }
    if (event.type !== 'ended') return this.tellOfStep(run, event);
    this.starts.delete(run.runId);
    const { startedAt, endedAt, failures } = summaryOf(history.row(run.runId));
    const mark = event.status === 'completed' && failuresMark({ failures }, 'full');
    const how = mark
      ? `completed, and ${mark}`
      : event.status === 'completed'
        ? 'completed successfully'
        : ending(event);
    const level = mark ? 'warn' : levelOf(event.status);
    logger[level](`Workflow ${run.workflowId} ${how}`, { ...run, durationMs: endedAt! - startedAt });
  }

  private tellOfStep(run: Run, event: Exclude<RunEvent, { type: 'status' | 'ended' }>): void {
    const { logger } = this.parts;
    const step = { ...run, stepId: labelOf(event.key) };
    const starts = this.starts.get(run.runId) ?? new Map<Key, number>();
    this.starts.set(run.runId, starts);
    if (event.type === 'step') {
      starts.set(event.key, Date.now());
      logger.debug('Step started', step);
    } else if (event.type === 'began') {
      if (event.question) logger.info(`Step asks: ${event.question.message}`, step);
      else if (event.summary) logger.debug(`Running: ${event.summary}`, step);
    } else if (event.type === 'settled' && logger.verbose) {
      this.tellOutput(event.key, step);
      if (event.outcome.status === 'failed') logger.debug(`Try failed: ${event.outcome.error.message}`, step);
    } else if (event.type === 'stepEnded') {
      const startedAt = starts.get(event.key);
      starts.delete(event.key);
      const level = levelOf(event.status);
      // An iterator's thousands of items would drown the rest.
      const routine = level === 'info' && parentOf(event.key) !== undefined;
      const duration = startedAt === undefined ? undefined : { durationMs: Date.now() - startedAt };
      logger[routine ? 'debug' : level](`Step ${ending(event)}`, { ...step, ...duration });
    }
  }

  private tellOutput(key: Key, step: LogContext & Run): void {
    const { text, end, size, file } = this.parts.readLog(step.runId, key);
    const lines = text ? text.trimEnd().split(/\r?\n/, MOST_OUTPUT_LINES + 1) : [];
    if (lines.length > MOST_OUTPUT_LINES || end < size) lines.splice(MOST_OUTPUT_LINES, 1, `… the rest is in ${file}`);
    for (const line of lines) this.parts.logger.debug(line, { ...step, metadata: { output: true } });
  }
}

function levelOf(status: string): LogLevel {
  return status === 'failed' ? 'error' : status === 'cancelled' ? 'warn' : 'info';
}

function ending({ status, error, reason = error }: { status: string; error?: string; reason?: string }): string {
  return reason ? `${status}: ${reason}` : status;
}
