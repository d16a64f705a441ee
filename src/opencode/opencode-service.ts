import { BatonError } from '../model/errors.ts';
import type { Backend, Launch } from './backend.ts';
import { findOpenCode, INSTALL_COMMAND, versionOf } from './find-opencode.ts';
import { startV1 } from './v1/start.ts';

const BACKENDS: Record<string, (launch: Launch) => Promise<Backend>> = { 1: startV1 };

interface Options {
  /** The program that the user named, if any. */
  program: string | undefined;
  root: string;
  env: NodeJS.ProcessEnv;
  stateDir: string;
}

/** Keeps at most one OpenCode server: started on first need, and again on the next need after it is lost. */
export class OpenCodeService {
  readonly #options: Options;
  readonly #closing = new AbortController();
  #backend: Promise<Backend> | undefined;

  constructor(options: Options) {
    this.#options = options;
  }

  backend(): Promise<Backend> {
    if (!this.#backend) {
      const forget = (): void => (this.#backend = undefined);
      this.#backend = this.#start();
      void this.#backend.then((backend) => backend.ended).then(forget, forget);
    }
    return this.#backend;
  }

  async close(): Promise<void> {
    this.#closing.abort();
    const backend = await this.#backend?.catch(() => undefined);
    await backend?.close();
  }

  async #start(): Promise<Backend> {
    const { root, env, stateDir } = this.#options;
    const { signal } = this.#closing;
    const program = findOpenCode(this.#options.program, root, env);
    const version = await versionOf(program, env, signal);
    const start = BACKENDS[Number.parseInt(version)];
    if (!start)
      throw new BatonError(
        'opencode-version',
        `${program} is OpenCode ${version}, and Baton works with OpenCode 1. Install that with "${INSTALL_COMMAND}", ` +
          'and name it in the setting baton.opencodePath or in BATON_OPENCODE.',
      );
    return start({ program, env, stateDir, signal });
  }
}
