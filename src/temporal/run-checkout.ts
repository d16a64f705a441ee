import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { dirname, join } from 'node:path';
import type { EffectHost } from '../effects/context.ts';
import { runFolder } from '../effects/run-files.ts';
import { BatonError } from '../model/errors.ts';

type RunCheckout = Pick<EffectHost, 'root' | 'home'> & { machine: string };

const fileOf = (store: string, runId: string): string => join(runFolder(store, runId), 'checkout.json');

/** Records in the store that a run's files are in this worker's checkout. */
export function recordRunCheckout({ dataDir, root, home }: EffectHost, runId: string): void {
  const file = fileOf(dataDir, runId);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, JSON.stringify({ machine: hostname(), root, home } satisfies RunCheckout));
}

/** The host as the run's own worker has it, for reading what the run changed. */
export function hostOfRun(host: EffectHost, store: string, runId: string): EffectHost {
  const file = fileOf(store, runId);
  if (!existsSync(file))
    throw new BatonError(
      'no-baseline',
      'No worker has taken this run yet, or BATON_TEMPORAL_STORE is not the one that its worker uses.',
    );
  const { machine, root, home } = JSON.parse(readFileSync(file, 'utf8')) as RunCheckout;
  if (machine !== hostname())
    throw new BatonError('no-baseline', `This run's files are on ${machine}, in ${root}. Look at its changes there.`);
  return { ...host, root, home, dataDir: store };
}
