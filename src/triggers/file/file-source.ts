import type { FSWatcher } from 'chokidar';
import { messageOf } from '../../model/errors.ts';
import type { Armed, Source, TriggerHost } from '../source.ts';
import { Debouncer } from './debounce.ts';
import { FileRuns } from './file-runs.ts';
import { compileGlobs, type Globs } from './globs.ts';
import { IgnoredPaths } from './ignored-paths.ts';
import { watchFiles } from './watch-files.ts';

interface Listener {
  globs: Globs;
  gatherer: Debouncer;
  /** Only for `file.change`. */
  watcher?: FSWatcher;
  failure?: string;
}

/** Starts runs for files that change on disk or are saved in the editor. */
export class FileSource implements Source<'file'> {
  private readonly host: TriggerHost;
  private readonly offLimits: IgnoredPaths;
  /** By the trigger's key. */
  private readonly listeners = new Map<string, Listener>();
  /** By the workflow's id. An entry outlives its triggers, since a run may. */
  private readonly runs = new Map<string, FileRuns>();
  private readonly outdated = new Set<Listener>();
  private watching = Promise.resolve();

  constructor(host: TriggerHost) {
    this.host = host;
    this.offLimits = new IgnoredPaths(host.root, host.generated);
  }

  async arm(triggers: Armed<'file'>[]): Promise<void> {
    const gone = [...this.listeners].filter(([key]) => !triggers.some((armed) => armed.key === key));
    for (const [key, listener] of gone) {
      listener.gatherer.close();
      this.listeners.delete(key);
      this.outdated.delete(listener);
    }
    for (const armed of triggers) (this.listeners.get(armed.key) ?? this.listen(armed)).gatherer.armed = armed;
    for (const runs of this.runs.values()) runs.retarget(triggers);
    await this.idle();
    for (const [, { watcher }] of gone) await watcher?.close();
  }

  saved(file: string, at: number): void {
    for (const listener of this.listeners.values())
      if (this.concerns(listener, file)) listener.gatherer.saved(file, at);
  }

  async close(): Promise<void> {
    const listeners = [...this.listeners.values()];
    this.listeners.clear();
    this.outdated.clear();
    for (const runs of this.runs.values()) runs.close();
    await Promise.allSettled(listeners.map(({ gatherer }) => gatherer.finish()));
    await this.idle();
    for (const { watcher } of listeners) await watcher?.close();
  }

  private idle(): Promise<unknown> {
    return Promise.all([this.watching, ...[...this.runs.values()].map(({ idle }) => idle)]);
  }

  private concerns({ globs }: Listener, file: string): boolean {
    return globs.matches(file) && !this.offLimits.bars(file, false);
  }

  private listen(armed: Armed<'file'>): Listener {
    const { id } = armed.workflow;
    const runs = this.runs.get(id) ?? new FileRuns(this.host);
    const listener = { globs: compileGlobs(armed.trigger.patterns), gatherer: new Debouncer(this.host, armed, runs) };
    this.runs.set(id, runs);
    runs.inherit(armed);
    this.listeners.set(armed.key, listener);
    const barred = listener.globs.bases.find((base) => this.offLimits.bars(base, true));
    if (barred)
      this.host.warn(
        `Files in ${barred} will not start "${id}": triggers leave out ignored and generated folders. Change its "pattern".`,
      );
    if (armed.trigger.event === 'file.change') this.renew(listener);
    return listener;
  }

  /** The new watcher is ready before the old one goes, so no change falls between them. */
  private renew(listener: Listener): void {
    const failed = (reason: string): void => {
      const message = `"${listener.gatherer.armed.workflow.id}" may miss changes to files. ${reason}`;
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
          offLimits: this.offLimits,
          changed: (file) => this.changed(listener, file),
          outdated: () => {
            this.offLimits.forget();
            if (this.listeners.get(listener.gatherer.armed.key) === listener) this.renew(listener);
          },
          failed,
        });
        await old?.close();
      })
      .catch((error: unknown) => failed(messageOf(error)));
  }

  private changed(listener: Listener, file: string): void {
    if (!this.concerns(listener, file)) return;
    listener.gatherer.changed(file, Math.max(...[...this.runs.values()].map(({ nextLink }) => nextLink)));
  }
}
