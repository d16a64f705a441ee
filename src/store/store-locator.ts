import { existsSync } from 'node:fs';
import { sep } from 'node:path';
import { messageOf } from '../model/errors.ts';
import { tablesIn } from './import-runs.ts';
import { gatherHistory } from './move-history.ts';
import { FILE_FOLDERS, historyFoldersOf, namedPlace, placeIn, type StorePlace } from './store-place.ts';

export interface LocatorOptions {
  root: string;
  /** Empty unless a setting names the database. */
  dbPath: string;
  env: NodeJS.ProcessEnv;
  /** Moving starts git, which runs what a repository's config names. */
  mayMove(): boolean;
  warn(message: string): void;
}

/** A file that cannot be read counts, so that its fault is reported rather than a new history begun. */
function hasOurTables(folder: string): boolean {
  const { file } = placeIn(folder);
  try {
    return existsSync(file) && tablesIn(file).ours;
  } catch {
    return true;
  }
}

const inJson = (text: string): string => JSON.stringify(text).slice(1, -1);

/** Knows where a workspace's history is, also once the folder has become a repository. */
export class StoreLocator implements StorePlace {
  private readonly options: LocatorOptions;
  private place: StorePlace;
  private lookedAt = '';
  /** Paths as stored JSON spells them, each with what it is now. */
  private moved: [string, string][] = [];

  constructor(options: LocatorOptions) {
    this.options = options;
    this.place = namedPlace(options.root, options.dbPath);
    this.refresh();
  }

  get file(): string {
    return this.place.file;
  }

  get dataDir(): string {
    return this.place.dataDir;
  }

  /** It takes a few `stat` calls, unless there is something to move. */
  refresh(): void {
    const { options } = this;
    if (options.dbPath) return;
    const folders = historyFoldersOf(options.root);
    // A repository that is broken for the moment still holds the history, which open runs are writing to.
    if (this.lookedAt && !folders.includes(this.dataDir) && existsSync(this.file)) return;
    const [proper, ...former] = folders;
    const situation = [options.mayMove(), ...folders].join();
    if (situation === this.lookedAt && (this.dataDir === proper || existsSync(this.file))) return;
    this.lookedAt = situation;
    try {
      if (options.mayMove()) gatherHistory(options.root, proper, former, options.env);
    } catch (error) {
      options.warn(`The history could not be moved to ${proper}. Baton will try again. ${messageOf(error)}`);
    }
    const dataDir = existsSync(placeIn(proper).file) ? proper : (former.find(hasOurTables) ?? proper);
    this.place = placeIn(dataDir);
    this.moved = folders
      .filter((folder) => folder !== dataDir)
      .flatMap((folder) =>
        FILE_FOLDERS.map((name): [string, string] => [
          inJson(folder + sep + name + sep),
          inJson(dataDir + sep + name + sep),
        ]),
      );
  }

  /** Journals and pins name files by absolute paths, some under encryption, so those are mended as they are read. */
  readonly relocate = (json: string): string =>
    this.moved.reduce((text, [before, now]) => text.replaceAll(before, () => now), json);
}
