import type { MessagePort, Worker } from 'node:worker_threads';
import { createBirpc, type BirpcReturn } from 'birpc';
import type { App, Change } from '../../app/api.ts';
import type { LogEntry } from '../../app/logger.ts';
import type { GivenSettings } from '../../app/settings.ts';
import type { Drawing } from '../../diagram/draw.ts';
import type { Assistant } from '../../language/assist/assistant.ts';
import type { Format } from '../../language/parse/parse-document.ts';
import { BatonError, codeOf, messageOf } from '../../model/errors.ts';

export type RemoteApp = Omit<App, 'watch'>;

export interface OpenOptions {
  root: string;
  settings: GivenSettings;
  trusted: boolean;
}

/** What the worker thread does for the extension host. */
export interface WorkerCalls {
  open(options: OpenOptions): Promise<void>;
  call(root: string, method: keyof RemoteApp, args: unknown[]): Promise<unknown>;
  assist(name: keyof Assistant, args: unknown[]): Promise<unknown>;
  draw(text: string, format: Format): Promise<Drawing | undefined>;
}

export interface HostCalls {
  changed(root: string, change: Change): void;
  logged(entries: LogEntry[]): void;
}

interface SentError {
  message: string;
  stack?: string;
  /** Only a `BatonError` has one. */
  code?: string;
}

function send(error: unknown): SentError {
  const message = messageOf(error);
  if (error instanceof BatonError) return { message, code: error.code };
  if (codeOf(error) === 'ERR_DLOPEN_FAILED' || /Cannot find module '@libsql\//.test(message)) {
    const platform = `${process.platform}-${process.arch}`;
    return {
      code: 'wrong-platform',
      message: `Baton's database library does not load on this machine. Install the build of Baton for ${platform}. (${message.split('\n', 1)[0]})`,
    };
  }
  return { message, stack: error instanceof Error ? error.stack : undefined };
}

function receive({ message, stack, code }: SentError): Error {
  return code ? new BatonError(code, message) : Object.assign(new Error(message), { stack });
}

/** Calls across threads. A structured clone would drop an error's class and code, so errors travel as data. */
export function connect<Remote extends object, Local extends object>(
  port: MessagePort | Worker,
  local: Local,
): BirpcReturn<Remote, Local> {
  return createBirpc<Remote, Local>(local, {
    post: (message) => port.postMessage(message),
    on: (listener) => void port.on('message', listener),
    serialize: (message: { e?: unknown }) => (message.e ? { ...message, e: send(message.e) } : message),
    deserialize: (message: { e?: SentError }) => (message.e ? { ...message, e: receive(message.e) } : message),
    // `settled` lasts as long as a run does.
    timeout: -1,
  });
}
