import type { Client } from '@temporalio/client';
import type { DataConverter } from '@temporalio/common';
import type { ClientConnectConfig } from '@temporalio/envconfig';
import type { Keyring } from '../local/keyring.ts';
import { BatonError, messageOf } from '../model/errors.ts';
import type { Cluster } from '../model/run.ts';
import { codecFor } from './codec.ts';
import { loadSdk } from './sdk.ts';

export interface TemporalOptions {
  address: string;
  /** The folder that all workers and clients share. */
  store: string;
  home: string;
  env: NodeJS.ProcessEnv;
  keyring: Keyring;
}

export interface Link {
  cluster: Cluster;
  client: Client;
  connectionOptions: ClientConnectConfig['connectionOptions'];
  dataConverter: DataConverter;
}

/** Namespace, TLS and API key come from Temporal's own variables and profile file. */
export async function connect({ address, store, home, env, keyring }: TemporalOptions): Promise<Link> {
  const { Client, Connection } = loadSdk('client', home);
  const config = loadSdk('envconfig', home).loadClientConnectConfig({ overrideEnvVars: env as Record<string, string> });
  const cluster = { address, namespace: config.namespace ?? 'default', queue: env.TEMPORAL_TASK_QUEUE ?? 'baton' };
  const connectionOptions = { ...config.connectionOptions, address };
  const connection = await Connection.connect(connectionOptions).catch((error: unknown) => {
    throw new BatonError('no-cluster', `Baton cannot reach Temporal at ${address}: ${messageOf(error)}.`);
  });
  const dataConverter = { payloadCodecs: [codecFor(keyring, store)] };
  const client = new Client({ connection, namespace: cluster.namespace, dataConverter });
  return { cluster, client, connectionOptions, dataConverter };
}
