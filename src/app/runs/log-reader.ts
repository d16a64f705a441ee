import { LRUCache } from 'lru-cache';
import { readLog, runFile } from '../../effects/run-files.ts';
import type { Key } from '../../model/run/keys.ts';
import type { LogChunk } from '../../model/run/summary.ts';
import type { History, RunRow } from '../../store/history.ts';

/** Reads steps' logs. A run's folder is cached, since whoever follows a run asks for the log of each of its steps. */
export class LogReader {
  private readonly history: History;
  private readonly folders: LRUCache<string, string>;

  constructor(history: History, folderOf: (row: RunRow) => string) {
    this.history = history;
    this.folders = new LRUCache({ max: 100, memoMethod: (runId) => folderOf(history.row(runId)) });
  }

  read(runId: string, key: Key, from = 0): LogChunk {
    const id = this.history.fullId(runId);
    return readLog(runFile(this.folders.memo(id), id, key, 'log'), from);
  }

  forget(): void {
    this.folders.clear();
  }
}
