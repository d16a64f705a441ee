import type { App } from '../app/api.ts';
import { findRoot } from '../app/find-root.ts';
import { createLogger, type LogFormat } from '../app/logger.ts';
import { resolveSettings } from '../app/settings.ts';
import { BatonError } from '../model/errors.ts';
import { stringifyJson } from '../model/json.ts';
import { plain, printStatus } from './output/text.ts';
import { leaveOnSignal } from './signals.ts';

export const exitCodes = { ok: 0, failed: 1, usage: 2, waiting: 3 } as const;

/** A command's result: data for `--json`, text for people, and how to exit. */
export interface CommandResult {
  json: unknown;
  text(): string;
  /** What a person may do next. It follows the text, on standard error, so that it is no part of a result that is piped. */
  note?: string;
  code?: number;
}

export interface CommandContext {
  app: App;
  root: string;
  json: boolean;
  /** Log entries go to standard error, in place of progress. */
  logs: boolean;
}

export function printResult(result: CommandResult, json: boolean): void {
  const text = json ? stringifyJson(result.json, 2) : result.text();
  if (text) process.stdout.write(`${text}\n`);
  if (result.note && !json) printStatus(result.note);
  process.exitCode = result.code ?? exitCodes.ok;
}

export function requirePerson(action: string, instead: string): void {
  if (process.env.BATON_AGENT)
    throw new BatonError(
      'needs-person',
      `Only a person may ${action}, and this is an agent's shell. Ask them to ${instead} in Baton's Runs view or their own terminal.`,
    );
}

/** Runs one command on the workspace that holds the current folder. Standard output gets its result and nothing else. */
export async function runCommand(
  { json, logFormat, staysUp }: { json: boolean; logFormat?: LogFormat; staysUp?: boolean },
  command: (context: CommandContext) => Promise<CommandResult>,
): Promise<void> {
  const root = findRoot(process.cwd());
  const { verbose } = resolveSettings(process.env);
  const logger = logFormat || verbose || staysUp ? createLogger({ format: logFormat, verbose }) : undefined;
  // Loaded here, so that help and `doctor` work where the database's addon does not load.
  const { openApp } = await import('../app/open-app.ts');
  const app = await openApp({ namingIsConsent: !staysUp, recover: staysUp, logger, root });
  leaveOnSignal(app);
  const warn = logger?.error ?? ((message: string): void => printStatus(plain(message)));
  app.watch((change) => change.type === 'error' && warn(change.message), { workflows: false });
  try {
    printResult(await command({ app, root, json, logs: logger !== undefined }), json);
  } finally {
    await app.close();
  }
}
