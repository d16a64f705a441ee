import { randomUUID } from 'node:crypto';
import { statSync } from 'node:fs';
import { BatonError } from '../../model/errors.ts';
import type { AgentOffer, DefaultAgent, Roster, SessionCommand } from '../../model/steps/agent-catalog.ts';
import { thisMachine } from '../../system/find-program.ts';
import { Memo } from '../../system/memo.ts';
import { unlessAborted } from '../../system/unless-aborted.ts';
import type { AgentBackend, SessionPlace } from '../backend.ts';
import { chatProxyAddress, openChatProxy } from './chat-proxy.ts';
import { configStamp } from './common/config.ts';
import type { McpSetup } from './common/mcp-setup.ts';
import type { OpenCodeServer, Driver } from './common/server.ts';
import { findOpenCode, HOW_TO_INSTALL, versionOf } from './find.ts';
import { guidedChat, type GuidedChat } from './guided-chat.ts';
import { leavingFolders } from './leave-folders.ts';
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

/** One start of a server, and who is using it. */
interface Instance {
  server: Promise<OpenCodeServer>;
  /** That of the configuration which it has read. */
  stamp: string;
  users: number;
  idle?: NodeJS.Timeout;
}

async function stop(instance: Instance): Promise<void> {
  clearTimeout(instance.idle);
  const server = await instance.server.catch(() => undefined);
  await server?.close();
}

/**
 * Keeps one OpenCode server, started on first need and ended when idle. The next need replaces it if it is lost or the
 * user's configuration has changed; the steps that hold the old one finish there.
 */
export class OpenCodeService implements AgentBackend {
  readonly name = 'OpenCode';
  readonly howToAddModels = 'Add a provider with "opencode auth login".';
  readonly stockAgents = ['build', 'plan', 'general', 'explore', 'title', 'summary', 'compaction'];
  readonly #options: Options;
  readonly #closing = new AbortController();
  readonly #running = new Set<Instance>();
  readonly #installations = new Memo<Installation>();
  readonly #rosters = new Memo<Roster>();
  readonly #offers = new Memo<AgentOffer>();
  readonly #mcpSetups = new Memo<McpSetup>();
  #current: Instance | undefined;
  #echo: Promise<EchoModel> | undefined;

  constructor(options: Options) {
    this.#options = options;
  }

  async checkInstalled(): Promise<void> {
    await this.#installation();
  }

  /**
   * The cached roster outlasts the server, so a run's start waits for one only when the configuration is new.
   * OpenCode 2 keeps sign-ins in its database, where a change cannot be seen, so only a `fresh` roster has their models.
   */
  roster({ fresh } = { fresh: false }): Promise<Roster> {
    if (fresh) for (const memo of [this.#rosters, this.#offers]) memo.clear();
    return this.#rosters.get(this.#stamp(), () => this.using((server) => server.roster(this.#options.root)));
  }

  async using<Value>(work: (server: OpenCodeServer) => Promise<Value>, signal?: AbortSignal): Promise<Value> {
    signal?.throwIfAborted();
    const instance = this.#currentInstance();
    const release = this.#hold(instance);
    try {
      return await work(await (signal ? unlessAborted(instance.server, signal) : instance.server));
    } finally {
      release();
    }
  }

  offer(): Promise<AgentOffer> {
    return this.#offers.get(this.#stamp(), async () => {
      const equipmentRead = this.using((server) => server.equipment(this.#options.root));
      const [{ version }, roster, equipment] = await Promise.all([this.#installation(), this.roster(), equipmentRead]);
      return { version, ...roster, ...equipment };
    });
  }

  mcpSetup(): Promise<McpSetup> {
    return this.#mcpSetups.get(this.#stamp(), () => this.using((server) => server.mcpSetup(this.#options.root)));
  }

  /** `serverId` is from the session's handle, and is given only while the session is running. */
  async chat(session: SessionPlace, serverId?: string): Promise<SessionCommand> {
    const { stateDir } = this.#options;
    const { program, driver } = await this.#installation();
    const { args, env } = driver.chat(session, serverId ? await chatProxyAddress(stateDir, serverId) : undefined);
    return { program, args, env: { ...this.#storageEnv(), ...env }, cwd: session.directory };
  }

  async guidedChat(chat: GuidedChat): Promise<SessionCommand> {
    const { program, version } = await this.#installation();
    const { args, env } = await guidedChat(chat, this.#options, Number.parseInt(version));
    return { program, args, env: { ...this.#storageEnv(), ...env }, cwd: this.#options.root };
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await Promise.all([...this.#running].map(stop));
    (await this.#echo)?.close();
  }

  async #installation(): Promise<Installation> {
    const { root, env } = this.#options;
    const program = findOpenCode(this.#options.program, root, thisMachine(env));
    // An upgrade replaces the file, and may change the major version.
    const key = `${program} ${statSync(program).ctimeMs}`;
    return this.#installations.get(key, () => installationAt(program, env, this.#closing.signal));
  }

  /** The variables that say where sessions are stored, since a terminal's own may differ. */
  #storageEnv(): Record<string, string> {
    const kept = Object.entries(this.#options.env).filter(([name, value]) => value && /^(XDG|OPENCODE)_/.test(name));
    return Object.fromEntries(kept) as Record<string, string>;
  }

  #stamp(): string {
    return configStamp(this.#options.root, this.#options.env);
  }

  #currentInstance(): Instance {
    const [old, stamp] = [this.#current, this.#stamp()];
    if (old?.stamp === stamp) return old;
    const instance: Instance = { server: this.#start(() => this.#hold(instance)), stamp, users: 0 };
    const retire = (): void => this.#retire(instance);
    this.#running.add((this.#current = instance));
    instance.server.then((server) => server.ended).then(retire, retire);
    if (old?.users === 0) void stop(old);
    return instance;
  }

  /** Keeps a server running until the function returned is called. */
  #hold(instance: Instance): () => void {
    clearTimeout(instance.idle);
    instance.users++;
    return () => {
      if (--instance.users > 0) return;
      if (instance === this.#current) instance.idle = setTimeout(() => this.#retire(instance), IDLE_MS).unref();
      else void stop(instance);
    };
  }

  #retire(instance: Instance): void {
    if (this.#current === instance) this.#current = undefined;
    void stop(instance).then(() => this.#running.delete(instance));
  }

  async #start(hold: () => () => void): Promise<OpenCodeServer> {
    const { env, stateDir, agents = {} } = this.#options;
    const { program, driver } = await this.#installation();
    const echo = await (this.#echo ??= startEchoModel());
    const server = await driver.start({ program, env, stateDir, echo, agents, signal: this.#closing.signal });
    const serverId = randomUUID();
    const closeProxy = await openChatProxy(stateDir, serverId, server.address, hold).catch(async (error: unknown) => {
      await server.close();
      throw error;
    });
    return leavingFolders({
      ...server,
      roster: async (directory) => withoutEcho(await server.roster(directory)),
      openSession: async (request) => ({ ...(await server.openSession(request)), handle: { serverId } }),
      close: () => (closeProxy(), server.close()),
    });
  }
}

/** Refuses a program that is not an OpenCode that Baton can drive. */
export async function installationAt(
  program: string,
  env: NodeJS.ProcessEnv,
  signal: AbortSignal,
): Promise<Installation> {
  const version = await versionOf(program, env, signal);
  const driver = DRIVERS[Number.parseInt(version)];
  if (!driver)
    throw new BatonError(
      'opencode-version',
      `${program} is OpenCode ${version}, and Baton needs OpenCode ${Object.keys(DRIVERS).join(' or ')}. ${HOW_TO_INSTALL}`,
    );
  return { program, version, driver };
}
