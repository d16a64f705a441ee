import { spawn } from 'node:child_process';
import { closeSync, mkdirSync, openSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { childEnv } from '../../system/child-env.ts';
import type { AppOptions } from '../workspace.ts';

const START_MS = 60_000;

/** The one message that a background process gets. It may hold the encryption key, so it is no argument or variable. */
export interface HandOver {
  options: Pick<AppOptions, 'root' | 'settings' | 'namingIsConsent'> & { env: NodeJS.ProcessEnv };
  runId: string;
  /** Of the lease that the sender holds meanwhile, so that no third process takes the run for a stranded one. */
  epoch: number;
}

/** Starts a process in a session of its own, and resolves once that has the run's lease. `folder` is the run's. */
export async function handOver(message: HandOver, folder: string): Promise<void> {
  const logFile = join(folder, 'background.log');
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const log = openSync(logFile, 'a', 0o600);
  const child = spawn(process.execPath, [createRequire(import.meta.url).resolve('#background-process')], {
    cwd: message.options.root,
    env: { ...childEnv(message.options.env), ELECTRON_RUN_AS_NODE: '1' },
    stdio: ['ignore', 'ignore', log, 'ipc'],
    detached: true,
    windowsHide: true,
  });
  closeSync(log);
  const late = setTimeout(() => child.kill('SIGKILL'), START_MS);
  try {
    await new Promise((resolve, reject) => {
      child.once('message', resolve).on('error', reject);
      child.once('close', (code, signal) =>
        reject(new Error(`It exited (${signal ?? `code ${code}`}): see ${logFile}`)),
      );
      child.once('spawn', () => child.send(message, () => undefined));
    });
  } finally {
    clearTimeout(late);
    if (child.connected) child.disconnect();
    child.unref();
  }
}
