import { join } from 'node:path';
import type { Armed, TriggerHost } from '../source.ts';
import { stampOf } from './disk.ts';
import { DEBOUNCE_MS, type Changes, type FileRuns } from './file-runs.ts';
import { gitIsWriting, writtenByGit } from './git-writes.ts';

const MAX_CHAIN = 10;
/** A file that never stops changing holds the others up for no longer than this. */
const MAX_GATHER_MS = 5000;
/** The editor and the watcher report the same save within this time of each other. */
const DUPLICATE_MS = 2000;

interface SeenChange {
  stamp: string;
  at: number;
  saved: boolean;
  /** When it was passed on for a run. */
  flushedAt?: number;
}

/** Decides which of one trigger's changes count, and passes them on together once things are quiet. */
export class Debouncer {
  armed: Armed<'file'>;
  private readonly host: TriggerHost;
  private readonly runs: FileRuns;
  private readonly seen = new Map<string, SeenChange>();
  private gathered: Changes = new Map();
  /** What a chain of runs had changed when it was stopped. It is passed on with the next change. */
  private held: string[] = [];
  private since = 0;
  private timer: NodeJS.Timeout | undefined;
  private flushing: Promise<void> | undefined;
  private closed = false;

  constructor(host: TriggerHost, armed: Armed<'file'>, runs: FileRuns) {
    this.host = host;
    this.armed = armed;
    this.runs = runs;
  }

  changed(file: string, depth: number): void {
    const stamp = stampOf(join(this.host.root, file));
    if (stamp && !this.runs.owns(file, stamp)) this.changedTo(file, stamp, depth);
  }

  /** A file changed during its own run, which has now ended. */
  changedMidRun(file: string, depth: number): void {
    const stamp = stampOf(join(this.host.root, file));
    if (stamp) this.changedTo(file, stamp, depth);
  }

  saved(file: string, at: number): void {
    const stamp = stampOf(join(this.host.root, file));
    if (!stamp) return;
    const last = this.seen.get(file);
    const isDuplicate =
      last?.flushedAt !== undefined &&
      !last.saved &&
      (last.flushedAt > at || (last.stamp === stamp && at - last.at < DUPLICATE_MS));
    if (isDuplicate) last.saved = true;
    else this.gather(file, { stamp, at, saved: true }, 0);
  }

  close(): void {
    this.closed = true;
    clearTimeout(this.timer);
  }

  /** Flushes the changes that are still being debounced, and closes. */
  async finish(): Promise<void> {
    clearTimeout(this.timer);
    await this.flushing;
    if (this.gathered.size > 0) await this.flush();
    this.close();
  }

  private changedTo(file: string, stamp: string, depth: number): void {
    if (stamp === this.seen.get(file)?.stamp) return;
    const saved = this.gathered.has(file) && this.seen.get(file)!.saved;
    this.gather(file, { stamp, at: Date.now(), saved }, depth);
  }

  private gather(file: string, change: SeenChange, depth: number): void {
    if (this.gathered.size === 0) this.since = performance.now();
    this.seen.set(file, change);
    this.gathered.set(file, Math.min(depth, this.gathered.get(file) ?? depth));
    if (performance.now() - this.since < MAX_GATHER_MS) this.wait();
  }

  private wait(): void {
    clearTimeout(this.timer);
    if (!this.closed) this.timer = setTimeout(() => void (this.flushing = this.flush()), DEBOUNCE_MS);
  }

  private async flush(): Promise<void> {
    const changes = this.gathered;
    const seen = new Map([...changes.keys()].map((file) => [file, this.seen.get(file)!]));
    const unsaved = [...changes.keys()].filter((file) => !seen.get(file)!.saved);
    if (unsaved.length > 0 && gitIsWriting(this.host.root)) return this.wait();
    this.gathered = new Map();
    for (const file of await writtenByGit(this.host, unsaved)) changes.delete(file);
    if (this.closed || changes.size === 0) return;
    if ([...changes.values()].every((depth) => depth >= MAX_CHAIN)) return this.stopChain([...changes.keys()]);
    for (const file of changes.keys()) seen.get(file)!.flushedAt = Date.now();
    const held = this.held.splice(0).map((file): [string, number] => [file, MAX_CHAIN - 1]);
    this.runs.add(this.armed, new Map([...held, ...changes]));
  }

  private stopChain(files: string[]): void {
    if (this.held.length === 0)
      this.host.warn(
        `"${this.armed.workflow.id}" was not started for ${files[0]}: ${MAX_CHAIN} runs in a row seem to have fired ` +
          'each other. Leave the files that runs write out of its "pattern" with "!", or use "file.save".',
      );
    this.held = [...new Set([...this.held, ...files])];
  }
}
