import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isInside, realPath, statsOf } from '../system/paths.ts';

/** What lies in `.opencode` and is no setting. The dependencies are brought with the project's. */
export const NO_CONFIG = ['data', 'loops', 'workflows', 'node_modules'];

/** The `.gitignore` that OpenCode 1 writes in a `.opencode` that has none. */
export const OPENCODE_IGNORES = ['node_modules', 'package.json', 'package-lock.json', 'bun.lock', '.gitignore'].join(
  '\n',
);

const LOADED_SCRIPT = /^(.*\.opencode)\/(?:tool|plugin)s?\/[^/]+\.[cm]?[jt]s$/;
const OWN_IMPORT = /\b(?:from|import|require)\s*\(?\s*['"](?!node:|@opencode)/;
const DEFAULT_EXPORT = /\bexport\s+default\b|\bexport\s*\{[^}]*\bdefault\s*[,}]|\bmodule\.exports\b/;

/** The files at or below `path`, through every link but one that leads back up. */
export function filesAt(top: string, path: string, above = [realPath(top)]): string[] {
  const stats = statsOf(join(top, path));
  if (!stats?.isDirectory()) return stats?.isFile() ? [path] : [];
  const real = realPath(join(top, path));
  if (above.some((folder) => isInside(real, folder))) return [];
  const left = /(^|\/)\.opencode$/.test(path) ? ['.git', ...NO_CONFIG] : ['.git'];
  return readdirSync(real)
    .filter((name) => !left.includes(name))
    .flatMap((name) => filesAt(top, `${path}/${name}`, [...above, real]));
}

/**
 * What a worktree is lent for a file. A tool or plugin that is linked from elsewhere finds its imports only there, so it
 * is lent as a module that exports the original.
 */
export function contentToLend(top: string, file: string): Buffer {
  const content = readFileSync(join(top, file));
  const folder = LOADED_SCRIPT.exec(file)?.[1];
  const real = realPath(join(top, file));
  if (!folder || isInside(realPath(join(top, folder)), real) || !OWN_IMPORT.test(content.toString())) return content;
  const exported = DEFAULT_EXPORT.test(content.toString()) ? ['*', '{ default }'] : ['*'];
  return Buffer.from(exported.map((names) => `export ${names} from ${JSON.stringify(real)};\n`).join(''));
}
