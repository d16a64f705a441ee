import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { limits } from '../../model/limits.ts';
import type { History } from '../../store/history.ts';
import { statsOf } from '../../system/paths.ts';
import type { Settings } from '../settings.ts';

const KEPT_NAME = /^[0-9a-f]{16}\.js$/;
/** A script has no run yet while the person is asked about it. */
const UNUSED_MS = 86_400_000;

export function scriptLimitsOf(settings: Settings): Record<string, number | null> {
  return {
    readingAgentsAtOnce: settings.maxReaders,
    writingAgentsAtOnce: settings.maxWriters,
    mcpCallsAtOnce: settings.maxMcpCalls,
    agentCallsInARun: limits.agentCalls,
    runTimeoutMs: settings.timeout || null,
    scriptBytes: limits.scriptBytes,
    memoryBytes: limits.sandboxBytes,
  };
}

/** The file is named for its text, so a rerun finds the very script that ran. */
export function keepScript(dataDir: string, text: string): string {
  const folder = join(dataDir, 'scripts');
  const file = join(folder, `${createHash('sha256').update(text).digest('hex').slice(0, 16)}.js`);
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, '.gitignore'), '*\n');
  writeFileSync(file, text, { mode: 0o600 });
  return file;
}

/** Removes the scripts that no stored run was started from. */
export function pruneScripts(dataDir: string, history: History): void {
  const folder = join(dataDir, 'scripts');
  const isOld = (name: string): boolean => (statsOf(join(folder, name))?.mtimeMs ?? Infinity) < Date.now() - UNUSED_MS;
  const old = existsSync(folder) ? readdirSync(folder).filter((name) => KEPT_NAME.test(name) && isOld(name)) : [];
  if (old.length === 0) return;
  const used = new Set(history.filesStartedFrom().map((file) => basename(file)));
  for (const name of old) if (!used.has(name)) rmSync(join(folder, name), { force: true });
}
