import type { Site } from '../effects/open-context.ts';
import type { Answer, Outcome, RunEvent } from '../model/events.ts';
import { asideKey } from '../model/keys.ts';
import type { Operation } from './operation.ts';

/** What an effect's site needs of its run. */
export interface SiteRun extends Pick<Site, 'host' | 'runId' | 'masker'> {
  record(event: RunEvent): void;
  commit(): void;
  request(operation: Operation): void;
  settle(operation: Operation, outcome: Outcome): void;
  /** An effect has begun or ceased to wait for a person. */
  asking(change: 1 | -1): void;
}

export function siteOf(run: SiteRun, operation: Operation): Site {
  const { host, runId, masker } = run;
  const { key } = operation;
  let [asked, open] = [0, 0];
  return {
    host,
    runId,
    key,
    masker,
    note(handle) {
      run.record({ type: 'noted', key, handle });
      run.commit();
    },
    keepSecret: (value) => run.record({ type: 'secrets', key: `${key}#secret`, values: [value] }),
    spent: (more) => run.record({ type: 'spent', key, ...more }),
    async ask(question, signal) {
      if (open++ === 0) run.asking(1);
      const outcome = await new Promise<Outcome>((resolve) => {
        const aside: Operation = { key: asideKey(key, ++asked), question, resolve };
        run.request(aside);
        signal.addEventListener('abort', () => {
          run.settle(aside, { status: 'aborted' });
          // A run that is being released settles nothing, and its effect must still end.
          resolve({ status: 'aborted' });
        });
      });
      if (--open === 0) run.asking(-1);
      return outcome.status === 'done' ? (outcome.output as Answer) : undefined;
    },
  };
}
