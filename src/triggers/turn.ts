import type { RunAbout } from '../model/run/summary.ts';
import type { Overlap } from '../model/workflow/triggers.ts';
import type { Workflow } from '../model/workflow/workflow.ts';
import type { History, RunRow } from '../store/history.ts';
import type { Keyring } from '../store/keyring.ts';

export interface TurnParts {
  root: string;
  history: History;
  keyring: Keyring;
  cancel(runId: string): Promise<void>;
}

/** Its own `overlap` lets no two of its runs go on at once. */
export const runsAlone = ({ overlap }: Workflow): boolean => overlap !== undefined && overlap !== 'parallel';

/** Signed, so that a run in a database from elsewhere blocks no queue. Stored runs have this name, so its text is fixed. */
export function queueOf({ keyring, root }: Pick<TurnParts, 'keyring' | 'root'>, workflow: Workflow): string {
  return keyring.sign(`${root}\nlane ${workflow.id}`);
}

/** A new run's place among the other runs of its workflow. */
export class Turn {
  readonly queue: string;
  /** The run that was in its way, if any. */
  ahead: RunRow | undefined;
  private readonly parts: TurnParts;
  private readonly overlap: Overlap;
  private readonly isAlone: boolean;
  private readonly waiter: string | undefined;
  private replaced: string[] = [];

  constructor(parts: TurnParts, workflow: Workflow, overlap: Overlap, waiter?: string) {
    [this.parts, this.overlap, this.waiter] = [parts, overlap, waiter];
    this.queue = queueOf(parts, workflow);
    this.isAlone = runsAlone(workflow);
  }

  /** For the transaction that would store the run. Undefined where the run is skipped. */
  take(about: RunAbout): 'running' | 'pending' | undefined {
    const { parts, queue, overlap, isAlone, waiter } = this;
    const ahead = (this.ahead =
      parts.history.holderOf(queue, isAlone) ?? parts.history.inQueue(queue, 'pending', 1)[0]);
    if (overlap === 'restart')
      this.replaced = (['pending', 'suspended', 'running'] as const).flatMap((status) =>
        parts.history.inQueue(queue, status).map(({ id }) => id),
      );
    about.queued = ahead && isAlone ? { behind: ahead.id, waiter } : undefined;
    if (!ahead || overlap === 'parallel') return 'running';
    return overlap === 'skip' ? undefined : 'pending';
  }

  /** One that has ended meanwhile refuses the cancel, which does not matter. */
  async cancelReplaced(): Promise<void> {
    await Promise.allSettled(this.replaced.map((id) => this.parts.cancel(id)));
  }
}
