import { dirname, sep } from 'node:path';
import { existsSync } from 'node:fs';

/** Calls back when a file in one of the folders changes, also in a folder that does not exist yet. */
export async function watchFolders(
  folders: readonly string[],
  changed: () => void,
): Promise<{ close(): Promise<void> }> {
  const { watch } = await import('chokidar');
  const nearest = (path: string): string => (existsSync(path) ? path : nearest(dirname(path)));
  const matters = (path: string): boolean =>
    folders.some(
      (folder) => dirname(path) === folder || `${folder}${sep}`.startsWith(path.endsWith(sep) ? path : `${path}${sep}`),
    );
  const starts = new Set(folders.map((folder) => nearest(dirname(folder))));
  const watcher = watch([...starts], {
    ignoreInitial: true,
    ignored: (path) => !matters(path),
    ignorePermissionErrors: true,
  });
  // A change may have come while the watch was being set up.
  return watcher.on('all', changed).on('ready', changed).on('error', changed);
}
