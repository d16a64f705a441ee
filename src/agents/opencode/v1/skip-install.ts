import { existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { NO_CONFIG, OPENCODE_IGNORES } from '../../../git/config-files.ts';
import { isInside, realPath, statsOf, topOf } from '../../../system/paths.ts';

const LOCK = 'package-lock.json';
/** OpenCode installs nothing where there is a `node_modules`, and a lock file that names its package. */
const AS_IF_INSTALLED = JSON.stringify({ packages: { '': { dependencies: { '@opencode-ai/plugin': '*' } } } });
const SCRIPT = /\.[cm]?[jt]sx?$/;

function holdsScript(folder: string): boolean {
  return readdirSync(folder)
    .filter((name) => !NO_CONFIG.includes(name))
    .flatMap((name) =>
      statsOf(join(folder, name))?.isDirectory()
        ? readdirSync(join(folder, name), { recursive: true, encoding: 'utf8' })
        : name,
    )
    .some((name) => SCRIPT.test(name));
}

function withdraw(folder: string): void {
  const lock = join(folder, LOCK);
  if (existsSync(lock) && readFileSync(lock, 'utf8') === AS_IF_INSTALLED) rmSync(lock, { force: true });
}

function pretend(folder: string): void {
  // A kill may have left one.
  withdraw(folder);
  if ([LOCK, 'package.json'].some((name) => existsSync(join(folder, name))) || holdsScript(folder)) return;
  if (!lstatSync(join(folder, '.gitignore'), { throwIfNoEntry: false }))
    writeFileSync(join(folder, '.gitignore'), OPENCODE_IGNORES);
  mkdirSync(join(folder, 'node_modules'), { recursive: true });
  writeFileSync(join(folder, LOCK), AS_IF_INSTALLED);
}

/** The `.opencode` folders that count for `directory`, if that is in a worktree under `home`. None lies behind a link. */
function configFolders(directory: string, home: string): string[] {
  const top = topOf(directory);
  if (!top || !isInside(realPath(join(home, 'worktrees')), top)) return [];
  const folders: string[] = [];
  for (let at = realPath(directory); isInside(top, at); at = dirname(at)) folders.push(join(at, '.opencode'));
  return folders.filter((folder) => statsOf(folder)?.isDirectory() && realPath(folder) === folder);
}

/**
 * OpenCode 1 installs 64 MB of packages into each `.opencode` that it meets, even one with only workflows, and the first
 * prompt waits for that. This spares a worktree the install, where no script could import them, while `start` runs.
 */
export async function skippingInstall<Value>(
  directory: string,
  home: string,
  start: () => Promise<Value>,
): Promise<Value> {
  const folders = configFolders(directory, home);
  try {
    for (const folder of folders) pretend(folder);
    return await start();
  } finally {
    for (const folder of folders) withdraw(folder);
  }
}
