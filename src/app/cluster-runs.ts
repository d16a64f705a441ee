import { resolve } from 'node:path';
import type { Keyring } from '../local/keyring.ts';
import type { Ownership } from '../local/local-stage.ts';
import type { RunWriter } from '../local/run-writer.ts';
import type { Driver } from '../local/supervisor.ts';
import type { Cluster, RunAbout } from '../model/run.ts';
import { commitOf } from '../temporal/commit.ts';
import { connect, type Link } from '../temporal/connection.ts';
import { Follower } from '../temporal/follower.ts';
import type { Settings } from './settings.ts';

export interface ClusterParts {
  root: string;
  env: NodeJS.ProcessEnv;
  settings: Settings;
  keyring: Keyring;
  warn(message: string): void;
}

/** A workspace's dealings with Temporal. Nothing of the SDK is loaded until a run needs it. */
export class ClusterRuns {
  readonly store: string;
  private readonly parts: ClusterParts;
  private linking: Promise<Link> | undefined;

  constructor(parts: ClusterParts) {
    const { root, settings } = parts;
    this.parts = parts;
    this.store = settings.temporalStore ? resolve(root, settings.temporalStore) : resolve(settings.home, 'temporal');
  }

  link(): Promise<Link> {
    const { settings, env, keyring } = this.parts;
    const options = {
      address: settings.temporalAddress,
      store: this.store,
      home: resolve(settings.home),
      env,
      keyring,
    };
    return (this.linking ??= connect(options).catch((error: unknown) => {
      this.linking = undefined;
      throw error;
    }));
  }

  /** Where new runs go. Undefined where they stay in this process. */
  async target(): Promise<Cluster | undefined> {
    return this.parts.settings.temporalAddress ? (await this.link()).cluster : undefined;
  }

  follow(writer: RunWriter, ownership: Ownership, about: RunAbout & { source: string }): Driver {
    return new Follower({
      writer,
      ownership,
      link: () => this.link(),
      input: async (start) => ({
        start,
        source: about.source,
        about,
        commit: await commitOf(this.parts.root, this.parts.env),
      }),
      warn: (message) => this.parts.warn(message),
    });
  }

  async close(): Promise<void> {
    await (await this.linking?.catch(() => undefined))?.client.connection.close();
  }
}
