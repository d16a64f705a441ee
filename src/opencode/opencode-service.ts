import { BatonError } from '../model/errors.ts';
import { thisMachine } from '../system/find-program.ts';
import type { Backend, Launch } from './backend.ts';
import { configStamp } from './config-stamp.ts';
import { findOpenCode, HOW_TO_INSTALL, versionOf } from './find-opencode.ts';

const BACKENDS: Record<string, (launch: Launch) => Promise<Backend>> = {
  1: async (launch) => (await import('./v1/start.ts')).startV1(launch),
  2: async (launch) => (await import('./v2/start.ts')).startV2(launch),
};

interface Options {
  /** The program that the user named, if any. */
  program: string | undefined;
  root: string;
  env: NodeJS.ProcessEnv;
  stateDir: string;
}

interface Server {
  backend: Promise<Backend>;
  stamp: string;
  users: number;
}

/** A step's hold on the server. */
interface Lease {
  backend: Promise<Backend>;
  release(): void;
}

async function stop(server: Server): Promise<void> {
  const backend = await server.backend.catch(() => undefined);
  await backend?.close();
}

/**
 * Keeps one OpenCode server, started on first need. The next need replaces it if it is lost or the user's
 * configuration has changed; the steps that hold the old one finish there.
 */
export class OpenCodeService {
  readonly #options: Options;
  readonly #closing = new AbortController();
  readonly #running = new Set<Server>();
  #current: Server | undefined;

  constructor(options: Options) {
    this.#options = options;
  }

  lease(): Lease {
    const stamp = configStamp(this.#options.root, this.#options.env);
    if (this.#current?.stamp !== stamp) {
      this.#current = { backend: this.#start(), stamp, users: 0 };
      this.#track(this.#current);
      this.#stopUnused();
    }
    const server = this.#current;
    server.users++;
    return {
      backend: server.backend,
      release: () => {
        server.users--;
        this.#stopUnused();
      },
    };
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await Promise.all([...this.#running].map(stop));
  }

  #track(server: Server): void {
    const forget = (): void => {
      if (this.#current === server) this.#current = undefined;
      void stop(server).then(() => this.#running.delete(server));
    };
    this.#running.add(server);
    server.backend.then((backend) => backend.ended).then(forget, forget);
  }

  #stopUnused(): void {
    for (const server of this.#running) if (server !== this.#current && server.users === 0) void stop(server);
  }

  async #start(): Promise<Backend> {
    const { root, env, stateDir } = this.#options;
    const { signal } = this.#closing;
    const program = findOpenCode(this.#options.program, root, thisMachine(env));
    const { start } = await backendOf(program, env, signal);
    return start({ program, env, stateDir, signal });
  }
}

/** Refuses a program that is not an OpenCode that Baton can drive. */
export async function backendOf(
  program: string,
  env: NodeJS.ProcessEnv,
  signal: AbortSignal,
): Promise<{ version: string; start: NonNullable<(typeof BACKENDS)[number]> }> {
  const version = await versionOf(program, env, signal);
  const start = BACKENDS[Number.parseInt(version)];
  if (!start)
    throw new BatonError(
      'opencode-version',
      `${program} is OpenCode ${version}, and Baton needs OpenCode 1 or 2. ${HOW_TO_INSTALL}`,
    );
  return { version, start };
}
