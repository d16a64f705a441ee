import path from 'node:path';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { applyEdits, modify, parse, type JSONPath } from 'jsonc-parser';
import { BatonError } from '../../../model/errors.ts';

export function homeOf(env: NodeJS.ProcessEnv): string {
  return env.HOME ?? env.USERPROFILE ?? homedir();
}

/** Adds to whatever `OPENCODE_CONFIG_CONTENT` holds. A path that ends in -1 appends to a list. */
export function withConfig(env: NodeJS.ProcessEnv, ...additions: [JSONPath, unknown][]): NodeJS.ProcessEnv {
  let config = env.OPENCODE_CONFIG_CONTENT?.trim() || '{}';
  for (const [path, value] of additions)
    try {
      config = applyEdits(config, modify(config, path, value, {}));
    } catch {
      const wanted = `its "${path[0]}" ${path.at(-1) === -1 ? 'a list' : 'an object'}`;
      throw new BatonError('opencode-config', `OPENCODE_CONFIG_CONTENT must be a JSON object, and ${wanted}.`);
    }
  return { ...env, OPENCODE_CONFIG_CONTENT: config };
}

/** The content rather than a time, and without `$schema`, because OpenCode itself creates these files and adds that key. */
function settingsIn(file: string): unknown {
  const settings = existsSync(file) ? (parse(readFileSync(file, 'utf8')) as object) : {};
  return { ...settings, $schema: undefined };
}

/** A file's settings, and the modification time of each file that they include by `{file:…}`, such as a token. */
function withIncluded(file: string, home: string): unknown {
  const settings = settingsIn(file);
  const included = [...JSON.stringify(settings).matchAll(/\{file:([^}]+)\}/g)].map(([, name]) =>
    name!.startsWith('~/') ? path.join(home, name!.slice(2)) : path.resolve(file, '..', name!),
  );
  return [settings, included.map((name) => existsSync(name) && statSync(name).mtimeMs)];
}

function agentsIn(folder: string): unknown {
  const names = existsSync(folder) ? readdirSync(folder, { recursive: true, encoding: 'utf8' }) : [];
  return names.map((name) => [name, statSync(path.join(folder, name), { throwIfNoEntry: false })?.mtimeMs]);
}

function configFolders(root: string, env: NodeJS.ProcessEnv): string[] {
  return [
    path.join(root, '.opencode'),
    path.join(env.XDG_CONFIG_HOME ?? path.join(homeOf(env), '.config'), 'opencode'),
  ];
}

const inEach = (parents: string[], names: string[]): string[] =>
  parents.flatMap((parent) => names.map((name) => path.join(parent, name)));

/** Where the project's and the user's settings may be. */
export function settingsFiles(root: string, env: NodeJS.ProcessEnv): string[] {
  return inEach([root, ...configFolders(root, env)], ['opencode.json', 'opencode.jsonc']);
}

/** Changes when the user edits an agent or a setting, or signs in. A server reads those only once. */
export function configStamp(root: string, env: NodeJS.ProcessEnv): string {
  const home = homeOf(env);
  const folders = configFolders(root, env);
  return JSON.stringify([
    settingsFiles(root, env).map((file) => withIncluded(file, home)),
    inEach(folders, ['agent', 'agents']).map(agentsIn),
    settingsIn(path.join(env.XDG_DATA_HOME ?? path.join(home, '.local', 'share'), 'opencode', 'auth.json')),
  ]);
}
