import type { Client } from '@temporalio/client';
import type { DataConverter } from '@temporalio/common';
import type { ClientConnectConfig } from '@temporalio/envconfig';
import { BatonError, messageOf } from '../model/errors.ts';
import type { Cluster } from '../model/run/summary.ts';
import type { Keyring } from '../store/keyring.ts';
import { codecFor } from './codec.ts';
import { clusterError } from './errors.ts';
import { loadSdk } from './sdk.ts';

const CONNECT_MS = 5000;

export interface TemporalOptions {
  address: string;
  /** The folder that all workers and clients share. */
  store: string;
  home: string;
  env: NodeJS.ProcessEnv;
  keyring: Keyring;
  /** Lets the SDK retry failed calls, as a worker needs. That would keep a command from saying at once that the cluster is down. */
  patient?: boolean;
  /** Closes the connection, even while it is being made. */
  closing: AbortSignal;
}

/** An open connection to a cluster. */
export interface Link {
  cluster: Cluster;
  client: Client;
  connectionOptions: ClientConnectConfig['connectionOptions'];
  dataConverter: DataConverter;
}

/** Namespace, TLS and API key come from Temporal's own variables and profile file. */
function configOf({ home, env }: TemporalOptions): ClientConnectConfig {
  const { loadClientConnectConfig } = loadSdk('envconfig', home);
  try {
    return loadClientConnectConfig({ overrideEnvVars: env as Record<string, string> });
  } catch (error) {
    throw new BatonError('bad-setting', `Temporal's variables or profile cannot be read: ${messageOf(error)}`);
  }
}

export function clusterOf(options: TemporalOptions): Cluster {
  const { address, env } = options;
  return { address, namespace: configOf(options).namespace || 'default', queue: env.TEMPORAL_TASK_QUEUE || 'baton' };
}

export async function connect(options: TemporalOptions): Promise<Link> {
  const { address, store, home, keyring, patient, closing } = options;
  closing.throwIfAborted();
  if (address.includes('://'))
    throw new BatonError(
      'bad-setting',
      `Temporal's address is "${address}". Give only host:port, and TEMPORAL_TLS=true for TLS.`,
    );
  const { Client, Connection } = loadSdk('client', home);
  const cluster = clusterOf(options);
  const connectionOptions = { ...configOf(options).connectionOptions, address };
  const connection = Connection.lazy({
    ...connectionOptions,
    connectTimeout: CONNECT_MS,
    ...(!patient && { interceptors: [] }),
  });
  const close = (): void => void connection.close();
  closing.addEventListener('abort', close);
  try {
    // A plain call fails at once and says why, where waiting for the channel would only run out of time.
    if (!patient)
      await connection.withDeadline(Date.now() + CONNECT_MS, () => connection.workflowService.getSystemInfo({}));
    await connection.ensureConnected();
  } catch (error) {
    closing.removeEventListener('abort', close);
    close();
    throw clusterError(cluster, error);
  }
  const dataConverter = { payloadCodecs: [codecFor(keyring, store)] };
  const client = new Client({ connection, namespace: cluster.namespace, dataConverter });
  return { cluster, client, connectionOptions, dataConverter };
}
