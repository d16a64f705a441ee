import { createHash } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { limits } from '../model/limits.ts';
import type { Settings } from './settings.ts';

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
