import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import type { Settings } from '../../app/settings.ts';
import { parseJson } from '../../model/json.ts';
import { shellWord } from '../../system/shell-word.ts';

/** How this user's OpenCode finds Baton. It is kept outside every project, so that none holds a path of this machine. */
export interface Link {
  node: string;
  dist: string;
  /** The editor's settings by workspace folder, and under `*` those for any other. Never the key. */
  settings?: Record<string, Partial<Settings>>;
}

/** An update of the extension removes its folder, maybe before the new one has run and renewed the link. */
const FINDER = `import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';

export const { node, dist } = JSON.parse(readFileSync(new URL('link.json', import.meta.url), 'utf8'));

function updated() {
  const extensions = join(dist, '..', '..');
  const names = existsSync(extensions) ? readdirSync(extensions).filter((name) => name.startsWith('baton.baton-')) : [];
  const newest = names.sort((one, other) => other.localeCompare(one, 'en', { numeric: true }))[0];
  if (newest) return join(extensions, newest, 'dist');
  throw new Error('Baton is no longer in ' + dist + '. Run "baton connect" again.');
}

export const load = (name) => import(pathToFileURL(join(existsSync(dist) ? dist : updated(), name)).href);
`;

/** What OpenCode 1 loads. It is the same on every machine, and does nothing for someone who has not connected. */
export const PLUGIN_LOADER = `// Written by "baton connect". It loads Baton's plugin, on machines where that command has been run.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';

export default {
  id: 'baton',
  async server(input) {
    const finder = join(process.env.XDG_STATE_HOME || join(homedir(), '.local', 'state'), 'baton', 'find.mjs');
    if (!existsSync(finder)) return {};
    const { node, load } = await import(pathToFileURL(finder).href);
    const { createWorkflowPlugin } = await load('index.js');
    return createWorkflowPlugin({ node, env: { ELECTRON_RUN_AS_NODE: '1' } })(input);
  },
};
`;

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
