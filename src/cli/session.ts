import type { App } from '../app/api.ts';
import { findRoot } from '../app/find-root.ts';
import { openApp } from '../app/open-app.ts';

export const exitCodes = { ok: 0, failed: 1, usage: 2, waiting: 3 } as const;

/** What a command has come to: data for `--json`, text for people, and how to exit. */
export interface Outcome {
  json: unknown;
  text(): string;
  code?: number;
}

export interface Session {
  app: App;
  root: string;
  json: boolean;
}

/** Runs one command on the workspace that holds the current folder. Standard output gets its outcome and nothing else. */
export async function inSession(json: boolean, command: (session: Session) => Promise<Outcome>): Promise<void> {
  const root = findRoot(process.cwd());
  const app = await openApp({ namingIsConsent: true, root });
  // Steps have process groups of their own, which would outlive this process. The run itself is left to be resumed.
  const leave = (): void => void app.close().finally(() => process.exit(exitCodes.failed));
  process.once('SIGTERM', leave).once('SIGHUP', leave);
  app.watch((change) => change.type === 'error' && process.stderr.write(`${change.message}\n`), { workflows: false });
  try {
    const outcome = await command({ app, root, json });
    const text = json ? JSON.stringify(outcome.json, null, 2) : outcome.text();
    if (text) process.stdout.write(`${text}\n`);
    process.exitCode = outcome.code ?? exitCodes.ok;
  } finally {
    await app.close();
  }
}
