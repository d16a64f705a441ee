import { join } from 'node:path';
import { stepRecords } from '../../model/steps/registry.ts';
import type { Trigger } from '../../model/workflow/triggers.ts';
import { allSteps, type Workflow } from '../../model/workflow/workflow.ts';
import type { TriggerHost } from '../source.ts';
import { digestOf, stampOf } from './disk.ts';

/** A file as a run found it. With `isRepeat`, the run was started by a change during the one before. */
interface Found {
  file: string;
  stamp?: string;
  digest?: string;
  isRepeat: boolean;
}

export interface Snapshot {
  workflow: Workflow;
  files: Found[];
}

/** `file.save` takes no writes of other programs, and `skip` drops whatever changes during a run. */
export function countsMidRun(trigger: Trigger): boolean {
  return trigger.kind === 'file' && trigger.event === 'file.change' && trigger.overlap !== 'skip';
}

/** What a script or a called workflow does is not known here, so it may write. */
export function cannotWrite(workflow: Workflow): boolean {
  return allSteps(workflow).every((step) => {
    const { writes, calls } = stepRecords[step.type];
    return step.type !== 'script' && !writes(step) && calls(step).length === 0;
  });
}

/**
 * Finds the files that need another run, because they changed during one. A file does not say who wrote it, so a
 * formatter's own write counts too. A workflow that may write its file in every run is therefore repeated only once.
 */
export class MidRunChanges {
  private readonly host: TriggerHost;
  /** The stamps with which files were sent round again. */
  private readonly repeated = new Map<string, string>();
  /** These have completed a run without touching their files, so they do not write in every run. */
  private readonly settling = new WeakSet<Workflow>();
  private warned = false;

  constructor(host: TriggerHost) {
    this.host = host;
  }

  snapshot(workflow: Workflow, files: string[]): Snapshot {
    const found = (workflow.triggers?.some(countsMidRun) ? files : []).map((file): Found => {
      const path = join(this.host.root, file);
      const stamp = stampOf(path);
      const isRepeat = stamp !== undefined && this.repeated.get(file) === stamp;
      this.repeated.delete(file);
      return { file, stamp, digest: digestOf(path), isRepeat };
    });
    return { workflow, files: found };
  }

  since({ workflow, files }: Snapshot, completed: boolean): string[] {
    const written = files.flatMap((found) => {
      const now = stampOf(join(this.host.root, found.file));
      return now === undefined || now === found.stamp ? [] : { ...found, now };
    });
    if (written.length === 0 && completed) this.settling.add(workflow);
    const settles = this.settling.has(workflow) || cannotWrite(workflow);
    return written.flatMap(({ file, digest, isRepeat, now }) => {
      if (!settles && digestOf(join(this.host.root, file)) === digest) return [];
      if (!settles && isRepeat) return this.giveUp(workflow, file);
      this.repeated.set(file, now);
      return file;
    });
  }

  private giveUp({ id }: Workflow, file: string): never[] {
    if (!this.warned)
      this.host.warn(
        `${file} changed during two runs of "${id}" in a row, so the workflow seems to write it, and was not started ` +
          'a third time. If it does, use "file.save". If another program did, save the file to run it again.',
      );
    this.warned = true;
    return [];
  }
}
