import { accessSync, constants, mkdirSync } from 'node:fs';
import { ClusterRuns } from '../../app/cluster/runs.ts';
import type { Settings } from '../../app/settings.ts';
import { BatonError, codeOf, messageOf } from '../../model/errors.ts';
import { Keyring } from '../../store/keyring.ts';
import { noWorker, withDeadline, workersOf } from '../../temporal/calls.ts';
import { inputOf, listRuns } from '../../temporal/listing.ts';

const DAY_MS = 86_400_000;

/** Each check returns what it found, or throws. All but `cluster` need that one to have passed. */
export function clusterChecks(
  root: string,
  settings: Settings,
): Record<'cluster' | 'workers' | 'sharing', () => Promise<string>> & { close(): Promise<void> } {
  const keyring = new Keyring(settings.home, settings.encryptionKey);
  const runs = new ClusterRuns({ root, env: process.env, settings, keyring, warn() {} });
  return {
    async cluster() {
      const link = await runs.link().catch((error: unknown) => {
        throw new Error(
          messageOf(error).replace(/ "baton doctor".*/, ' Check that it is up, and the address, TLS and API key.'),
        );
      });
      const { address, namespace, queue } = link.cluster;
      await withDeadline(link, () => link.client.workflowService.describeNamespace({ namespace })).catch(
        (error: unknown) => {
          throw new Error(`${messageOf(error)} Check TEMPORAL_NAMESPACE.`);
        },
      );
      return `${address}, namespace "${namespace}", task queue "${queue}"`;
    },
    async workers() {
      const link = await runs.link();
      const workers = await workersOf(link);
      if (workers.length === 0) throw noWorker(link);
      return `seen in the last minutes: ${workers.join(', ')}`;
    },
    async sharing() {
      const link = await runs.link();
      mkdirSync(runs.store, { recursive: true });
      accessSync(runs.store, constants.W_OK);
      const latest = (await listRuns(link, Date.now() - DAY_MS)).at(-1);
      if (latest)
        await inputOf(link, latest).catch((error: unknown) => {
          const remedy = 'Give every machine the same WORKFLOW_ENCRYPTION_KEY.';
          throw codeOf(error) === 'wrong-key'
            ? new BatonError(
                'wrong-key',
                `The task queue's latest run has another key, so it is not shown here. ${remedy}`,
              )
            : error;
        });
      return runs.store;
    },
    close: () => runs.close(),
  };
}
