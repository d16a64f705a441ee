import { dirname, sep } from 'node:path';
import { existsSync } from 'node:fs';
import type { Catalog } from './catalog.ts';

interface Watch {
  close(): Promise<void>;
}

/** Calls back when one of the files, or a file in one of the folders, changes, also where it does not exist yet. */
async function watchPaths(folders: readonly string[], files: readonly string[], changed: () => void): Promise<Watch> {
  const { watch } = await import('chokidar');
  const nearest = (path: string): string => (existsSync(path) ? path : nearest(dirname(path)));
  const all = [...folders, ...files];
  const matters = (path: string): boolean =>
    folders.includes(dirname(path)) ||
    all.some((each) => `${each}${sep}`.startsWith(path.endsWith(sep) ? path : `${path}${sep}`));
  const starts = new Set(all.map((each) => nearest(dirname(each))));
  const watcher = watch([...starts], {
    ignoreInitial: true,
    ignored: (path) => !matters(path),
    ignorePermissionErrors: true,
  });
  // A change may have come while the watch was being set up.
  return watcher.on('all', changed).on('ready', changed).on('error', changed);
}

/** Watches the workflow folders, and each file that a workflow is found to name. */
export async function watchFolders(catalog: Catalog, changed: () => void): Promise<Watch> {
  let [beside, watched] = [Promise.resolve<Watch | undefined>(undefined), 0];
  catalog.onBeside = () => {
    beside = beside.then(async (old) => {
      if (watched === catalog.beside.size) return old;
      await old?.close();
      watched = catalog.beside.size;
      return watchPaths([], [...catalog.beside], changed);
    });
  };
  catalog.onBeside();
  const folders = await watchPaths(catalog.folders, [], changed);
  return {
    async close() {
      catalog.onBeside = undefined;
      await Promise.all([folders.close(), (await beside)?.close()]);
    },
  };
}
