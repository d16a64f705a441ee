import { BatonError } from '../model/errors.ts';

export const logFormats = ['text', 'json'] as const;
export type LogFormat = (typeof logFormats)[number];
export type LogLevel = 'debug' | 'info' | 'warn' | 'error';

export interface LogContext {
  workflowId?: string;
  runId?: string;
  /** With its place, for a step inside another: `lint[3]/eslint`. */
  stepId?: string;
  durationMs?: number;
  metadata?: Record<string, unknown>;
}

export interface LogEntry extends LogContext {
  /** In ISO 8601. */
  timestamp: string;
  level: LogLevel;
  message: string;
}

export interface LoggerOptions {
  /** How lines are written to standard error. `text` unless given. */
  format?: LogFormat;
  /** Keep `debug` entries too. */
  verbose?: boolean;
  /** Takes each entry, in place of standard error. */
  output?: (entry: LogEntry) => void;
}

export interface Logger extends Record<LogLevel, (message: string, context?: LogContext) => void> {
  readonly verbose: boolean;
}

/** An entry's context and message. It is one line, so that no text in it can pass for another entry. */
export function entryText({ workflowId, runId, stepId, durationMs, message }: LogEntry): string {
  const duration = durationMs === undefined ? undefined : `${durationMs}ms`;
  const context = Object.entries({ workflow: workflowId, run: runId?.slice(0, 8), step: stepId, duration })
    .flatMap(([name, value]) => (value === undefined ? [] : `${name}=${value}`))
    .join(' ');
  return `${context && `[${context}] `}${message}`.replace(/[^\P{Cc}\t]/gu, (control) =>
    control === '\n' ? '\\n' : `\\x${control.charCodeAt(0).toString(16).padStart(2, '0')}`,
  );
}

export function createLogger({ format = 'text', verbose = false, output }: LoggerOptions = {}): Logger {
  if (!logFormats.includes(format))
    throw new BatonError('bad-setting', `"${format}" is not a log format. Use ${logFormats.join(' or ')}.`);
  const line = (entry: LogEntry): string =>
    format === 'json' ? JSON.stringify(entry) : `[workflow] [${entry.level.toUpperCase()}] ${entryText(entry)}`;
  const write = output ?? ((entry: LogEntry): void => void process.stderr.write(`${line(entry)}\n`));
  const at =
    (level: LogLevel): Logger[LogLevel] =>
    (message, context) => {
      if (verbose || level !== 'debug') write({ timestamp: new Date().toISOString(), level, message, ...context });
    };
  return { verbose, debug: at('debug'), info: at('info'), warn: at('warn'), error: at('error') };
}
