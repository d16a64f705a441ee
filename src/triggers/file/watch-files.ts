import { posix, relative, sep } from 'node:path';
import { watch, type FSWatcher } from 'chokidar';
import { messageOf } from '../../model/errors.ts';
import type { Globs } from './globs.ts';
import type { IgnoredPaths } from './ignored-paths.ts';

export interface WatchParts {
  root: string;
  globs: Globs;
  ignoredPaths: IgnoredPaths;
  changed(file: string): void;
  /** A `.gitignore` has changed, so other folders may need watching. */
  outdated(): void;
  failed(reason: string): void;
}

const remedies: Record<string, string> = {
  ENOSPC: 'The system has no file watches left. Narrow the "pattern", or raise fs.inotify.max_user_watches.',
  EMFILE: 'Too many files are open. Narrow the "pattern", or raise "ulimit -n" or fs.inotify.max_user_instances.',
};

/** Resolves once it watches. It starts at the root, so as to see a pattern's folder appear, but enters no other. */
export async function watchFiles(parts: WatchParts): Promise<FSWatcher> {
  const { root, globs, ignoredPaths } = parts;
  const pathOf = (absolute: string): string => relative(root, absolute).split(sep).join('/');
  const holdsRules = (path: string): boolean => posix.basename(path) === '.gitignore';
  const watcher = watch(root, {
    ignoreInitial: true,
    ignorePermissionErrors: true,
    followSymlinks: false,
    ignored(absolute, stats) {
      const path = pathOf(absolute);
      if (path === '') return false;
      if (stats?.isDirectory()) return !globs.reaches(path) || ignoredPaths.ignores(path, true);
      const needed = globs.matches(path) || holdsRules(path) || (!stats && globs.reaches(path));
      return !needed || ignoredPaths.ignoresEntry(path, false);
    },
  });
  watcher.on('all', (event, absolute) => {
    const path = pathOf(absolute);
    if (holdsRules(path)) parts.outdated();
    if (event === 'add' || event === 'change') parts.changed(path);
  });
  watcher.on('error', (error) =>
    parts.failed(remedies[(error as NodeJS.ErrnoException).code ?? ''] ?? messageOf(error)),
  );
  await new Promise<void>((resolve) => watcher.once('ready', resolve));
  return watcher;
}
