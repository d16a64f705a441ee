import type { FSWatcher } from 'chokidar';
import { messageOf } from '../../model/errors.ts';
import type { Armed, Source, TriggerHost } from '../source.ts';
import { Debouncer } from './debounce.ts';
import { FileRuns } from './file-runs.ts';
import { compileGlobs, type Globs } from './globs.ts';
import { IgnoredPaths } from './ignored-paths.ts';
import { countsMidRun } from './mid-run-changes.ts';
import { watchFiles } from './watch-files.ts';

interface Listener {
  globs: Globs;
  debouncer: Debouncer;
  /** Only for `file.change`. */
  watcher?: FSWatcher;
  failure?: string;
}

/** Starts runs for files that change on disk or are saved in the editor. */
export class FileSource implements Source<'file'> {
  private readonly host: TriggerHost;
  private readonly ignoredPaths: IgnoredPaths;
  /** By the trigger's key. */
  private readonly listeners = new Map<string, Listener>();
  /** By the workflow's id. An entry outlives its triggers, since a run may. */
  private readonly runs = new Map<string, FileRuns>();
  private readonly outdated = new Set<Listener>();
  private watching = Promise.resolve();

  constructor(host: TriggerHost) {
    this.host = host;
    this.ignoredPaths = new IgnoredPaths(host.root, host.generated);
  }

  async arm(triggers: Armed<'file'>[]): Promise<void> {
    const gone = [...this.listeners].filter(([key]) => !triggers.some((armed) => armed.key === key));
    for (const [key, listener] of gone) {
      listener.debouncer.close();
      this.listeners.delete(key);
      this.outdated.delete(listener);
    }
    for (const armed of triggers) (this.listeners.get(armed.key) ?? this.listen(armed)).debouncer.armed = armed;
    for (const runs of this.runs.values()) runs.retarget(triggers);
    await this.idle();
    for (const [, { watcher }] of gone) await watcher?.close();
  }

  saved(file: string, at: number): void {
    for (const listener of this.listeners.values())
      if (this.concerns(listener, file)) listener.debouncer.saved(file, at);
  }

  async close(): Promise<void> {
    const listeners = [...this.listeners.values()];
    this.listeners.clear();
    this.outdated.clear();
    for (const runs of this.runs.values()) runs.close();
    await Promise.allSettled(listeners.map(({ debouncer }) => debouncer.finish()));
    await this.idle();
    for (const { watcher } of listeners) await watcher?.close();
  }

  private idle(): Promise<unknown> {
    return Promise.all([this.watching, ...[...this.runs.values()].map(({ idle }) => idle)]);
  }

  private concerns({ globs }: Listener, file: string): boolean {
    return globs.matches(file) && !this.ignoredPaths.ignores(file, false);
  }

  private listen(armed: Armed<'file'>): Listener {
    const { id } = armed.workflow;
    const runs = this.runs.get(id) ?? new FileRuns(this.host, (file, depth) => this.repeat(id, file, depth));
    const listener = { globs: compileGlobs(armed.trigger.patterns), debouncer: new Debouncer(this.host, armed, runs) };
    this.runs.set(id, runs);
    runs.inherit(armed);
    this.listeners.set(armed.key, listener);
    const ignored = listener.globs.bases.find((base) => this.ignoredPaths.ignores(base, true));
    if (ignored)
      this.host.warn(
        `Files in ${ignored} will not start "${id}": triggers leave out ignored and generated folders. Change its "pattern".`,
      );
    if (armed.trigger.event === 'file.change') this.renew(listener);
    return listener;
  }

  /** The new watcher is ready before the old one goes, so no change falls between them. */
  private renew(listener: Listener): void {
    const failed = (reason: string): void => {
      const message = `"${listener.debouncer.armed.workflow.id}" may miss changes to files. ${reason}`;
      if (listener.failure === undefined) this.host.warn((listener.failure = message));
    };
    this.outdated.add(listener);
    this.watching = this.watching
      .then(async () => {
        if (!this.outdated.delete(listener)) return;
        const old = listener.watcher;
        listener.watcher = await watchFiles({
          root: this.host.root,
          globs: listener.globs,
          ignoredPaths: this.ignoredPaths,
          changed: (file) => this.changed(listener, file),
          outdated: () => {
            this.ignoredPaths.forget();
            if (this.listeners.get(listener.debouncer.armed.key) === listener) this.renew(listener);
          },
          failed,
        });
        await old?.close();
      })
      .catch((error: unknown) => failed(messageOf(error)));
  }

  private repeat(workflowId: string, file: string, depth: number): void {
    for (const listener of this.listeners.values()) {
      const { workflow, trigger } = listener.debouncer.armed;
      if (workflow.id === workflowId && countsMidRun(trigger) && this.concerns(listener, file))
        return listener.debouncer.changedMidRun(file, depth);
    }
  }

  private changed(listener: Listener, file: string): void {
    if (!this.concerns(listener, file)) return;
    listener.debouncer.changed(file, Math.max(...[...this.runs.values()].map(({ nextDepth }) => nextDepth)));
  }
}
