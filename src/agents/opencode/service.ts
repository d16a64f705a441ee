import { randomUUID } from 'node:crypto';
import { statSync } from 'node:fs';
import { BatonError } from '../../model/errors.ts';
import type { AgentOffer, DefaultAgent, Roster, SessionCommand } from '../../model/steps/agent-catalog.ts';
import { thisMachine } from '../../system/find-program.ts';
import { Memo } from '../../system/memo.ts';
import type { Backend, Driver, SessionPlace } from '../backend.ts';
import type { McpSetup } from '../mcp-setup.ts';
import { chatProxyAddress, openChatProxy } from './chat-proxy.ts';
import { configStamp } from './config.ts';
import { findOpenCode, HOW_TO_INSTALL, versionOf } from './find.ts';
import { guidedChat, type GuidedChat } from './guided-chat.ts';
import { startEchoModel, withoutEcho, type EchoModel } from './tools/echo-model.ts';
import { v1 } from './v1/start.ts';
import { v2 } from './v2/driver.ts';

const DRIVERS: Record<string, Driver> = { 1: v1, 2: v2 };

const IDLE_MS = 5 * 60_000;

interface Options {
  /** The program that the user named, if any. */
  program: string | undefined;
  root: string;
  env: NodeJS.ProcessEnv;
  stateDir: string;
  agents?: Record<string, DefaultAgent>;
}

interface Installation {
  program: string;
  version: string;
  driver: Driver;
}

interface Server {
  /** Names it to `chat`, in any process. */
  id: string;
  backend: Promise<Backend>;
  stamp: string;
  users: number;
  idle?: NodeJS.Timeout;
}

/** A step's hold on the server. */
export interface Lease {
  serverId: string;
  backend: Promise<Backend>;
  release(): void;
}

async function stop(server: Server): Promise<void> {
  clearTimeout(server.idle);
  const backend = await server.backend.catch(() => undefined);
  await backend?.close();
}

/**
 * Keeps one OpenCode server, started on first need and ended when idle. The next need replaces it if it is lost or the
 * user's configuration has changed; the steps that hold the old one finish there.
 */
export class OpenCodeService {
  readonly #options: Options;
  readonly #closing = new AbortController();
  readonly #running = new Set<Server>();
  readonly #installations = new Memo<Installation>();
  readonly #rosters = new Memo<Roster>();
  readonly #offers = new Memo<AgentOffer>();
  readonly #mcpSetups = new Memo<McpSetup>();
  #current: Server | undefined;
  #echo: Promise<EchoModel> | undefined;

  constructor(options: Options) {
    this.#options = options;
  }

  lease(): Lease {
    const stamp = this.#stamp();
    if (this.#current?.stamp !== stamp) {
      const old = this.#current;
      const id = randomUUID();
      const server: Server = { id, backend: this.#start(id, () => this.#hold(server)), stamp, users: 0 };
      this.#track((this.#current = server));
      if (old?.users === 0) void stop(old);
    }
    return { serverId: this.#current.id, backend: this.#current.backend, release: this.#hold(this.#current) };
  }

  async using<Value>(work: (backend: Backend) => Promise<Value>): Promise<Value> {
    const lease = this.lease();
    try {
      return await work(await lease.backend);
    } finally {
      lease.release();
    }
  }

  async installation(): Promise<Installation> {
    const { root, env } = this.#options;
    const program = findOpenCode(this.#options.program, root, thisMachine(env));
    // An upgrade replaces the file, and may change the major version.
    const key = `${program} ${statSync(program).ctimeMs}`;
    return this.#installations.get(key, () => backendOf(program, env, this.#closing.signal));
  }

  /** It outlasts the server, so a run's start waits for one only when the configuration is new. */
  roster(): Promise<Roster> {
    return this.#rosters.get(this.#stamp(), () => this.using((backend) => backend.roster(this.#options.root)));
  }

  /** For when the roster lacks a name: OpenCode 2 keeps sign-ins in its database, where a change cannot be seen. */
  freshRoster(): Promise<Roster> {
    this.#rosters.clear();
    this.#offers.clear();
    return this.roster();
  }

  offer(): Promise<AgentOffer> {
    return this.#offers.get(this.#stamp(), async () => {
      const equipping = this.using((backend) => backend.equipment(this.#options.root));
      const [{ version }, roster, equipment] = await Promise.all([this.installation(), this.roster(), equipping]);
      return { version, ...roster, ...equipment };
    });
  }

  mcpSetup(): Promise<McpSetup> {
    return this.#mcpSetups.get(this.#stamp(), () => this.using((backend) => backend.mcpSetup(this.#options.root)));
  }

  /** `serverId` is the server on which the session is at work, if it is. */
  async chat(session: SessionPlace, serverId?: string): Promise<SessionCommand> {
    const { stateDir } = this.#options;
    const { program, driver } = await this.installation();
    const { args, env } = driver.chat(session, serverId ? await chatProxyAddress(stateDir, serverId) : undefined);
    return { program, args, env: { ...this.#places(), ...env }, cwd: session.directory };
  }

  async guidedChat(chat: GuidedChat): Promise<SessionCommand> {
    const { program, version } = await this.installation();
    const { args, env } = await guidedChat(chat, this.#options, Number.parseInt(version));
    return { program, args, env: { ...this.#places(), ...env }, cwd: this.#options.root };
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await Promise.all([...this.#running].map(stop));
    (await this.#echo)?.close();
  }

  /** These say where sessions are stored, and a terminal may have others. */
  #places(): Record<string, string> {
    const kept = Object.entries(this.#options.env).filter(([name, value]) => value && /^(XDG|OPENCODE)_/.test(name));
    return Object.fromEntries(kept) as Record<string, string>;
  }

  #stamp(): string {
    return configStamp(this.#options.root, this.#options.env);
  }

  #hold(server: Server): () => void {
    clearTimeout(server.idle);
    server.users++;
    return () => {
      if (--server.users > 0) return;
      if (server === this.#current) server.idle = setTimeout(() => this.#retire(server), IDLE_MS).unref();
      else void stop(server);
    };
  }

  #retire(server: Server): void {
    if (this.#current === server) this.#current = undefined;
    void stop(server).then(() => this.#running.delete(server));
  }

  #track(server: Server): void {
    const retire = (): void => this.#retire(server);
    this.#running.add(server);
    server.backend.then((backend) => backend.ended).then(retire, retire);
  }

  async #start(id: string, hold: () => () => void): Promise<Backend> {
    const { env, stateDir, agents = {} } = this.#options;
    const { program, driver } = await this.installation();
    const echo = await (this.#echo ??= startEchoModel());
    const backend = await driver.start({ program, env, stateDir, echo, agents, signal: this.#closing.signal });
    const closeProxy = await openChatProxy(stateDir, id, backend.address, hold).catch(async (error: unknown) => {
      await backend.close();
      throw error;
    });
    const roster = async (directory: string): Promise<Roster> => withoutEcho(await backend.roster(directory));
    return { ...backend, roster, close: () => (closeProxy(), backend.close()) };
  }
}

/** Refuses a program that is not an OpenCode that Baton can drive. */
export async function backendOf(program: string, env: NodeJS.ProcessEnv, signal: AbortSignal): Promise<Installation> {
  const version = await versionOf(program, env, signal);
  const driver = DRIVERS[Number.parseInt(version)];
  if (!driver)
    throw new BatonError(
      'opencode-version',
      `${program} is OpenCode ${version}, and Baton needs OpenCode ${Object.keys(DRIVERS).join(' or ')}. ${HOW_TO_INSTALL}`,
    );
  return { program, version, driver };
}
