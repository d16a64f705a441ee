import { join } from 'node:path';
import { messageOf } from '../../model/errors.ts';
import { changedInputOf } from '../../model/workflow/changed-files.ts';
import type { Armed, TriggerHost } from '../source.ts';
import { Backlog, type Waiting } from './backlog.ts';
import { stampOf } from './disk.ts';
import { cannotWrite, MidRunChanges, type Snapshot } from './mid-run-changes.ts';

export const DEBOUNCE_MS = 300;
/** How many runs of single files go on at once under `parallel`. */
const MAX_PARALLEL = 16;

/** Changed files, each with how many runs in a row may have led to its change. */
export type Changes = Map<string, number>;

interface Run {
  files: string[];
  depth: number;
  /** It has ended or was replaced. It counts towards a chain for one more debounce, since a watcher hears of writes late. */
  over: boolean;
}

/** Is told of a file that changed during its own run, and so needs another. */
type Repeat = (file: string, depth: number) => void;

/** The runs that files start for one workflow, and the files that wait for one. Its triggers share this. */
export class FileRuns {
  private readonly host: TriggerHost;
  private readonly runs = new Set<Run>();
  private readonly waiting: Waiting = new Map();
  private readonly backlog: Backlog;
  /** The waiting files that an earlier process left. */
  private readonly inherited = new Set<string>();
  private readonly midRunChanges: MidRunChanges;
  private readonly repeat: Repeat;
  /** How each file was when its last run ended. */
  private readonly left = new Map<string, string | undefined>();
  private lastTask = Promise.resolve();
  private lastFailure: string | undefined;
  private closed = false;

  constructor(host: TriggerHost, repeat: Repeat) {
    this.host = host;
    this.repeat = repeat;
    this.midRunChanges = new MidRunChanges(host);
    this.backlog = new Backlog(host);
  }

  /** The depth of a change that one of these runs may have made just now. */
  get nextDepth(): number {
    return Math.max(0, ...[...this.runs].map(({ depth }) => depth + 1));
  }

  /** Whether a write has been dealt with, or will be when the run for that file ends. */
  owns(file: string, stamp: string): boolean {
    return this.left.get(file) === stamp || this.active.some(({ files }) => files.includes(file));
  }

  add(armed: Armed<'file'>, changes: Changes): void {
    if (armed.trigger.overlap === 'skip' && this.active.length > 0) return;
    for (const [file, depth] of changes)
      this.waiting.set(file, { armed, depth: Math.min(depth, this.waiting.get(file)?.depth ?? depth) });
    this.advance();
  }

  /** Loads the files that waited for a trigger when its process ended. */
  inherit(armed: Armed<'file'>): void {
    this.lastTask = this.lastTask.then(() => {
      for (const [file, depth] of this.backlog.read(armed)) {
        this.waiting.set(file, { armed, depth });
        this.inherited.add(file);
      }
    });
    this.advance();
  }

  /** No run starts from now on. The files that wait, and those that are still added, are left to the next process. */
  close(): void {
    this.closed = true;
  }

  /** Resolves when no run or waiting file is being stored. */
  get idle(): Promise<void> {
    return this.lastTask;
  }

  /** Waiting files go to the workflow as it is now, unless their trigger is gone. */
  retarget(triggers: Armed<'file'>[]): void {
    for (const [file, entry] of this.waiting) {
      const armed = triggers.find(({ key }) => key === entry.armed.key);
      if (armed) entry.armed = armed;
      else this.waiting.delete(file);
    }
    this.advance();
  }

  private get active(): Run[] {
    return [...this.runs].filter(({ over }) => !over);
  }

  private advance(): void {
    this.lastTask = this.lastTask
      .then(async () => {
        for (let next = this.take(); next; next = this.take()) await this.start(next.armed, next.run);
        await this.backlog.keep(this.waiting);
      })
      .catch((error: unknown) => this.warn(`Files that wait for a run were not stored. ${messageOf(error)}`));
  }

  private take(): { armed: Armed<'file'>; run: Run } | undefined {
    const [first] = this.waiting;
    if (!first || this.closed) return undefined;
    const [oldest, { armed }] = first;
    const { overlap } = armed.trigger;
    const single = changedInputOf(armed.workflow) === 'changedFile';
    const busy = this.active.flatMap(({ files }) => files);
    let files = single ? [oldest] : [...this.waiting.keys()];
    if (overlap === 'parallel') {
      if (single && busy.length >= MAX_PARALLEL) return undefined;
    } else if (busy.length > 0) {
      if (overlap !== 'restart') return undefined;
      // A run may be replaced only by one that does its files too.
      files = single ? busy.filter((file) => this.waiting.has(file)).slice(0, 1) : [...new Set([...busy, ...files])];
      if (files.length === 0) return undefined;
    }
    const depth = files.reduce((least, file) => Math.min(least, this.waiting.get(file)?.depth ?? least), Infinity);
    for (const file of files) this.waiting.delete(file);
    return { armed, run: { files: files.filter((file) => this.stamp(file)), depth, over: false } };
  }

  private async start(armed: Armed<'file'>, run: Run): Promise<void> {
    const { files } = run;
    const changedFile = files.at(-1);
    if (changedFile === undefined) return;
    const what = files.length > 1 ? `${changedFile} and ${files.length - 1} more` : changedFile;
    const cause = `${what} ${armed.trigger.event === 'file.save' ? 'saved' : 'changed'}`;
    const earlier = this.active;
    const snapshot = this.midRunChanges.snapshot(armed.workflow, files);
    this.runs.add(run);
    // The run that their process left behind has files of its own, so these are neither skipped for it nor replace it.
    const queues =
      files.filter((file) => this.inherited.delete(file)).length > 0 && armed.trigger.overlap !== 'parallel';
    const trigger = queues ? { ...armed.trigger, overlap: 'queue' as const } : armed.trigger;
    try {
      const firing = {
        inputs: { changedFile, changedFiles: files },
        cause,
        alongside: () => this.backlog.remove(files),
      };
      const fired = await this.host.fire({ ...armed, trigger }, firing);
      this.lastFailure = undefined;
      if ('refused' in fired) return void this.runs.delete(run);
      this.backlog.removed(files);
      if (trigger.overlap === 'restart') for (const replaced of earlier) replaced.over = true;
      void Promise.allSettled([this.host.settled(fired.runId)]).then(([ending]) =>
        this.end(run, snapshot, ending.status === 'fulfilled' && ending.value.status === 'completed'),
      );
    } catch (error) {
      this.runs.delete(run);
      this.warn(`A changed file could not start "${armed.workflow.id}". ${messageOf(error)}`);
    }
  }

  private warn(message: string): void {
    if (message !== this.lastFailure) this.host.warn((this.lastFailure = message));
  }

  private end(run: Run, snapshot: Snapshot, completed: boolean): void {
    const isReplaced = run.over;
    run.over = true;
    for (const file of run.files) this.left.set(file, this.stamp(file));
    const changed = isReplaced ? [] : this.midRunChanges.since(snapshot, completed);
    const depth = changed.length > 0 && cannotWrite(snapshot.workflow) ? 0 : run.depth + 1;
    for (const file of changed) if (!this.waiting.has(file)) this.repeat(file, depth);
    setTimeout(() => this.runs.delete(run), DEBOUNCE_MS).unref();
    if (!this.closed) this.advance();
  }

  private stamp(file: string): string | undefined {
    return stampOf(join(this.host.root, file));
  }
}
