import { realpathSync } from 'node:fs';
import { BatonError } from '../../model/errors.ts';
import type { Cluster } from '../../model/run/summary.ts';
import { Keyring } from '../../store/keyring.ts';
import { runWorker } from '../../temporal/worker.ts';
import { Catalog } from '../catalog/catalog.ts';
import { consentsIn } from '../catalog/consents.ts';
import { createEffectHost } from '../effect-host.ts';
import { resolveSettings } from '../settings.ts';
import { ClusterRuns } from './runs.ts';

export interface WorkOptions {
  root: string;
  slots: number;
  signal: AbortSignal;
  ready(cluster: Cluster): void;
  warn(message: string): void;
}

/** Does the steps of a cluster's runs in one checkout, until `signal` aborts. */
export async function work({ slots, signal, ready, warn, ...options }: WorkOptions): Promise<void> {
  const [root, env] = [realpathSync(options.root), process.env];
  const settings = resolveSettings(env);
  if (!settings.temporalAddress)
    throw new BatonError('bad-setting', 'Set BATON_TEMPORAL_ADDRESS to the cluster, such as localhost:7233.');
  const { home } = settings;
  const keyring = new Keyring(home, settings.encryptionKey);
  keyring.check();
  const catalog = new Catalog(settings.dirs, {
    root,
    env,
    consents: consentsIn(home),
    policy: () => 'named',
    loaded() {},
  });
  const cluster = new ClusterRuns({ root, env, settings, keyring, warn, patient: true });
  const host = createEffectHost(root, { dataDir: cluster.store }, env, settings, catalog);
  try {
    const link = await cluster.link();
    await runWorker({ link, host, slots, signal, ready: () => ready(link.cluster) });
  } finally {
    catalog.modules.close();
    await Promise.all([host.close(), cluster.close()]);
  }
}
