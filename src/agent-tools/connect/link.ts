import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import type { GivenSettings } from '../../app/settings.ts';
import { parseJson } from '../../model/json.ts';
import { shellWord } from '../../system/shell-word.ts';
import FINDER from './find.embedded.js?raw';

/** How this user's OpenCode finds Baton. It is kept outside every project, so that none holds a path of this machine. */
export interface Link {
  node: string;
  dist: string;
  /** The editor's settings by workspace folder, and under `*` those for any other. Never the key. */
  settings?: Record<string, GivenSettings>;
}

const windows = process.platform === 'win32';

function linkFolder(): string {
  return join(process.env.XDG_STATE_HOME || join(homedir(), '.local', 'state'), 'baton');
}

/** A program that stands for `baton`, wherever that and its Node now are. */
export function launcherPath(): string {
  return join(linkFolder(), windows ? 'baton.cmd' : 'baton');
}

function launcherText(node: string, script: string): string {
  const quoted = (word: string): string => (windows ? `"${word.replaceAll('%', '%%')}"` : shellWord(word));
  return windows
    ? `@set ELECTRON_RUN_AS_NODE=1\r\n@${quoted(node)} "%~dp0cli.mjs" %*\r\n`
    : `#!/bin/sh\nELECTRON_RUN_AS_NODE=1 exec ${quoted(node)} ${quoted(script)} "$@"\n`;
}

export function readLink(): Link | undefined {
  const file = join(linkFolder(), 'link.json');
  return existsSync(file) ? (parseJson(readFileSync(file, 'utf8')) as Link | undefined) : undefined;
}

export async function writeLink(link: Link): Promise<void> {
  const at = (name: string): string => join(linkFolder(), name);
  mkdirSync(linkFolder(), { recursive: true, mode: 0o700 });
  await writeFileAtomic(at('link.json'), `${JSON.stringify(link, null, 2)}\n`);
  await writeFileAtomic(at('find.mjs'), FINDER);
  await writeFileAtomic(at('cli.mjs'), `import { load } from './find.mjs';\n\nawait load('cli.js');\n`);
  await writeFileAtomic(launcherPath(), launcherText(link.node, at('cli.mjs')), { mode: 0o755 });
}
