import { isUtf8 } from 'node:buffer';
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import type { Patch } from '../../language/edit/text/draft.ts';
import { patchText } from '../../language/edit/text/patch-text.ts';
import { applyEdits } from '../../language/edit/text/source.ts';
import { readJson } from '../../language/parse/read-json.ts';
import { BatonError } from '../../model/errors.ts';
import { isObject, valueAt, type Json, type JsonObject, type Path } from '../../model/json.ts';
import { launcherPath } from './link.ts';
import PLUGIN_LOADER from './plugin-loader.embedded.js?raw';

const NEW_CONFIG = '{\n  "$schema": "https://opencode.ai/config.json"\n}\n';
const CONFIG_NAMES = ['opencode.jsonc', 'opencode.json'];

export interface FileChange {
  file: string;
  /** Undefined for a new file. */
  before: string | undefined;
  after: string;
}

export interface Connection {
  config: string;
  through: 'plugin' | 'mcp';
  changes: FileChange[];
}

type Refuse = (path: Path, message: string) => never;

function textOf(file: string): string | undefined {
  if (!existsSync(file)) return undefined;
  const bytes = readFileSync(file);
  if (isUtf8(bytes)) return bytes.toString();
  throw new BatonError('opencode-config', `${file} is not UTF-8. Save it as that, then connect again.`);
}

function pluginPatches({ plugin }: JsonObject, entry: string, refuse: Refuse): Patch[] {
  const list = plugin ?? [];
  if (!Array.isArray(list)) refuse(['plugin'], '"plugin" must be a list.');
  if (list.flat().includes(entry)) return [];
  return [plugin ? { op: 'insert', path: ['plugin'], index: list.length, value: entry } : set(['plugin'], [entry])];
}

function set(path: Path, value: Json): Patch {
  return { op: 'set', path, value };
}

function mcpPatches(config: JsonObject, refuse: Refuse): Patch[] {
  if (!isObject(config.mcp ?? {})) refuse(['mcp'], '"mcp" must be an object.');
  const path = [...(isObject(valueAt(config, ['mcp', 'servers'])) ? ['mcp', 'servers'] : ['mcp']), 'baton'];
  const [launcher, home] = [launcherPath(), homedir()];
  const program = launcher.startsWith(`${home}/`) ? `{env:HOME}${launcher.slice(home.length)}` : launcher;
  const command = [program, 'mcp'];
  return [isObject(valueAt(config, path)) ? set([...path, 'command'], command) : set(path, { type: 'local', command })];
}

function patched(file: string, text: string, patches: (config: JsonObject, refuse: Refuse) => Patch[]): string {
  const document = readJson(text);
  function refuseAt(offset: number, message: string): never {
    const lines = text.slice(0, offset).split('\n');
    const place = `${file}:${lines.length}:${lines.at(-1)!.length + 1}`;
    throw new BatonError('opencode-config', `${place}: ${message} Correct it, then connect again.`);
  }
  const refuse: Refuse = (path, message) => refuseAt(document.locate(path, 'value')?.start ?? 0, message);
  if (document.errors[0]) refuseAt(document.errors[0].start, document.errors[0].message);
  const config = document.value ?? {};
  if (!isObject(config)) refuse([], 'This must be a JSON object.');
  const wanted = [...(document.value === null ? [set([], {})] : []), ...patches(config, refuse)];
  return applyEdits(
    text,
    patchText(text, 'json', (draft) => wanted.forEach((patch) => draft.apply(patch))),
  );
}

/** What it takes to give OpenCode Baton's tools, in the project at `root` or else in all of them. It writes nothing. */
export function planConnection(root: string | undefined, through: Connection['through']): Connection {
  const own = root
    ? join(root, '.opencode')
    : join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'opencode');
  const candidates = [root ?? own, own].flatMap((folder) => CONFIG_NAMES.map((name) => join(folder, name)));
  const config = candidates.find(existsSync) ?? join(root ?? own, 'opencode.json');
  const loader = join(own, 'baton-plugin.js');
  const entry = `./${relative(dirname(config), loader).replaceAll('\\', '/')}`;
  const before = textOf(config);
  const after = patched(config, before ?? NEW_CONFIG, (value, refuse) =>
    through === 'plugin' ? pluginPatches(value, entry, refuse) : mcpPatches(value, refuse),
  );
  const changes = [
    ...(through === 'plugin' ? [{ file: loader, before: textOf(loader), after: PLUGIN_LOADER }] : []),
    { file: config, before, after },
  ];
  const lines = (text?: string): string | undefined => text?.replaceAll('\r\n', '\n');
  return { config, through, changes: changes.filter((change) => lines(change.before) !== lines(change.after)) };
}

export async function applyChanges(changes: readonly FileChange[]): Promise<void> {
  for (const { file, after } of changes) {
    mkdirSync(dirname(file), { recursive: true });
    await writeFileAtomic(file, after);
  }
}
