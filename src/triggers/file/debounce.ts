import { join } from 'node:path';
import type { Armed, TriggerHost } from '../source.ts';
import { stampOf } from './disk.ts';
import { DEBOUNCE_MS, type Changes, type FileRuns } from './file-runs.ts';
import { gitIsWriting, writtenByGit } from './git-writes.ts';

const MAX_CHAIN = 10;
/** A file that never stops changing holds the others up for no longer than this. */
const MAX_GATHER_MS = 5000;
/** The editor's word of a save comes within this time of the watcher's. */
const ECHO_MS = 2000;

interface Sighting {
  stamp: string;
  at: number;
  saved: boolean;
  /** When it was handed on for a run. */
  passedAt?: number;
}

/** Decides which of one trigger's changes count, and hands them on together once things are quiet. */
export class Debouncer {
  armed: Armed<'file'>;
  private readonly host: TriggerHost;
  private readonly runs: FileRuns;
  private readonly sightings = new Map<string, Sighting>();
  private gathered: Changes = new Map();
  /** What a chain had changed when it was cut off. It goes with the next change. */
  private held: string[] = [];
  private since = 0;
  private timer: NodeJS.Timeout | undefined;
  private passing: Promise<void> | undefined;
  private closed = false;

  constructor(host: TriggerHost, armed: Armed<'file'>, runs: FileRuns) {
    this.host = host;
    this.armed = armed;
    this.runs = runs;
  }

  changed(file: string, link: number): void {
    const stamp = stampOf(join(this.host.root, file));
    if (!stamp || stamp === this.sightings.get(file)?.stamp || this.runs.owns(file, stamp)) return;
    const saved = this.gathered.has(file) && this.sightings.get(file)!.saved;
    this.gather(file, { stamp, at: Date.now(), saved }, link);
  }

  saved(file: string, at: number): void {
    const stamp = stampOf(join(this.host.root, file));
    if (!stamp) return;
    const last = this.sightings.get(file);
    const isEcho =
      last?.passedAt !== undefined &&
      !last.saved &&
      (last.passedAt > at || (last.stamp === stamp && at - last.at < ECHO_MS));
    if (isEcho) last.saved = true;
    else this.gather(file, { stamp, at, saved: true }, 0);
  }

  close(): void {
    this.closed = true;
    clearTimeout(this.timer);
  }

  /** Hands on what has not been quiet for long enough yet, and closes. */
  async finish(): Promise<void> {
    clearTimeout(this.timer);
    await this.passing;
    if (this.gathered.size > 0) await this.pass();
    this.close();
  }

  private gather(file: string, sighting: Sighting, link: number): void {
    if (this.gathered.size === 0) this.since = performance.now();
    this.sightings.set(file, sighting);
    this.gathered.set(file, Math.min(link, this.gathered.get(file) ?? link));
    if (performance.now() - this.since < MAX_GATHER_MS) this.wait();
  }

  private wait(): void {
    clearTimeout(this.timer);
    if (!this.closed) this.timer = setTimeout(() => void (this.passing = this.pass()), DEBOUNCE_MS);
  }

  private async pass(): Promise<void> {
    const changes = this.gathered;
    const sightings = new Map([...changes.keys()].map((file) => [file, this.sightings.get(file)!]));
    const unsaved = [...changes.keys()].filter((file) => !sightings.get(file)!.saved);
    if (unsaved.length > 0 && gitIsWriting(this.host.root)) return this.wait();
    this.gathered = new Map();
    for (const file of await writtenByGit(this.host, unsaved)) changes.delete(file);
    if (this.closed || changes.size === 0) return;
    if ([...changes.values()].every((link) => link >= MAX_CHAIN)) return this.cutOff([...changes.keys()]);
    for (const file of changes.keys()) sightings.get(file)!.passedAt = Date.now();
    const held = this.held.splice(0).map((file): [string, number] => [file, MAX_CHAIN - 1]);
    this.runs.add(this.armed, new Map([...held, ...changes]));
  }

  private cutOff(files: string[]): void {
    if (this.held.length === 0)
      this.host.warn(
        `"${this.armed.workflow.id}" was not started for ${files[0]}: ${MAX_CHAIN} runs in a row seem to have fired ` +
          'each other. Leave the files that runs write out of its "pattern" with "!", or use "file.save".',
      );
    this.held = [...new Set([...this.held, ...files])];
  }
}
