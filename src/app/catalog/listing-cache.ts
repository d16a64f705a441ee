import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { isModule } from '../../language/parse/parse-document.ts';
import { hasLoop } from '../../model/workflow/workflow.ts';
import { statsOf } from '../../system/paths.ts';
import type { CatalogEntry } from './entry.ts';
import { stampOf } from './source-files.ts';

/** Below this many files, parsing is as fast as reading the cache. */
const FEWEST_FILES = 20;
/** Some file systems count in steps of two seconds, so a younger file could change again and keep its stamp. */
const SETTLED_MS = 2000;
/** The bundler names this file by a hash of the code, and other code may find other problems. */
const BUILD = basename(import.meta.url);

type Kept = Record<string, { stamp: string; found: CatalogEntry }>;

/**
 * What earlier processes found in a workspace's files, so that a long list needs no parsing. It is for lists alone:
 * whatever runs is parsed from its text, and so a file with a trigger is never kept. It lies in the user's own folder,
 * where no clone can supply it.
 */
export class ListingCache {
  private readonly file: string | undefined;
  private kept: Kept | undefined;
  private saving = Promise.resolve();

  /** Without a `place`, nothing is cached. */
  constructor(place?: { home: string; root: string }) {
    this.file = place && join(place.home, 'lists', `${createHash('sha256').update(place.root).digest('hex')}.json`);
  }

  /** The files in their order, each as it is kept or else from `parse`. */
  async list(files: readonly string[], parse: (file: string) => Promise<CatalogEntry>): Promise<CatalogEntry[]> {
    const store = files.length < FEWEST_FILES ? undefined : this.file;
    const before = store === undefined ? undefined : (this.kept ??= load(store));
    const [all, kept]: [CatalogEntry[], Kept] = [[], {}];
    let hasNews = false;
    for (const file of files) {
      const stats = before && statsOf(file);
      const [stamp, known] = [stampOf(stats), before?.[file]];
      const isSettled = stats !== undefined && Date.now() - stats.ctimeMs > SETTLED_MS;
      const found = known?.stamp === stamp ? known.found : await parse(file);
      all.push(found);
      if (found === known?.found) kept[file] = known;
      else if (isSettled && standsAlone(found)) [kept[file], hasNews] = [{ stamp, found }, true];
    }
    if (hasNews) this.save(store!, (this.kept = kept));
    return all;
  }

  close(): Promise<void> {
    return this.saving;
  }

  private save(store: string, kept: Kept): void {
    this.saving = this.saving
      .then(async () => {
        const { default: writeAtomically } = await import('write-file-atomic');
        mkdirSync(dirname(store), { recursive: true, mode: 0o700 });
        await writeAtomically(store, JSON.stringify({ [BUILD]: kept }), { mode: 0o600, fsync: false });
      })
      .catch(() => undefined);
  }
}

/** A cache that is lost or damaged is rebuilt. */
function load(store: string): Kept {
  try {
    return (JSON.parse(readFileSync(store, 'utf8')) as Record<string, Kept>)[BUILD] ?? {};
  } catch {
    return {};
  }
}

/** Its entry depends on no other file, so it can be cached. */
function standsAlone({ file, workflow, named }: CatalogEntry): boolean {
  return !isModule(file) && !named && workflow !== undefined && !workflow.triggers && !hasLoop(workflow);
}
