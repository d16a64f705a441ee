import { parentPort } from 'node:worker_threads';
import type { App } from '../../app/api.ts';
import { createLogger, type LogEntry } from '../../app/logger.ts';
import { resolveSettings } from '../../app/settings.ts';
import { BatonError } from '../../model/errors.ts';
import { connect, type HostCalls, type WorkerCalls } from './protocol.ts';

const LOG_EVERY_MS = 100;

const apps = new Map<string, App>();
const unsent: LogEntry[] = [];

/** Log entries are batched, since a message for each would keep the extension host busy during a quick run. */
function output(entry: LogEntry): void {
  if (unsent.push(entry) === 1) setTimeout(() => void host.logged.asEvent(unsent.splice(0)), LOG_EVERY_MS);
}

const host = connect<HostCalls, WorkerCalls>(parentPort!, {
  async open(options) {
    // Loaded here, so that a native addon that does not load fails this call and not the thread.
    const { openApp } = await import('../../app/open-app.ts');
    const logger = createLogger({ verbose: resolveSettings(process.env, options.settings).verbose, output });
    const app = await openApp({ ...options, logger, recover: true });
    apps.set(options.root, app);
    app.watch((change) => void host.changed.asEvent(options.root, change));
  },
  async assist(name, args) {
    const { assistant } = await import('../../language/assist/assistant.ts');
    return (assistant[name] as (...args: unknown[]) => unknown)(...args);
  },
  draw: async (text, format) => (await import('../../diagram/draw.ts')).draw(text, format),
  async call(root, method, args) {
    const app = apps.get(root);
    if (!app) throw new BatonError('closed', 'Baton is reloading this folder. Try again.');
    if (method === 'close') apps.delete(root);
    return (app[method] as (...args: unknown[]) => Promise<unknown>)(...args);
  },
});
