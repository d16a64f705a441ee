import type { McpServer } from '../agents/opencode/common/mcp-setup.ts';
import { BatonError } from '../model/errors.ts';
import { Connection, type ConnectionOptions } from './connection.ts';

const IDLE_MS = 5 * 60_000;

interface PoolEntry {
  connection: Connection;
  settings: string;
  users: number;
  idle?: NodeJS.Timeout;
}

/**
 * Keeps one connection to each server, made on first need and closed when idle. The next need replaces it if it is lost
 * or its settings have changed; the calls that hold the old one finish there.
 */
export class Connections {
  readonly #options: ConnectionOptions;
  readonly #current = new Map<string, PoolEntry>();
  readonly #open = new Set<PoolEntry>();

  constructor(options: ConnectionOptions) {
    this.#options = options;
  }

  async using<Value>(
    name: string,
    server: McpServer,
    work: (connection: Connection) => Promise<Value>,
  ): Promise<Value> {
    try {
      return await this.#hold(name, server, work);
    } catch (error) {
      // A server that has forgotten the session has not made the call, so it is safe to make it again.
      if (error instanceof BatonError && error.code === 'mcp-session') return this.#hold(name, server, work);
      throw error;
    }
  }

  async close(): Promise<void> {
    await Promise.all([...this.#open].map((entry) => this.#retire(entry)));
  }

  async #hold<Value>(
    name: string,
    server: McpServer,
    work: (connection: Connection) => Promise<Value>,
  ): Promise<Value> {
    const entry = this.#connect(name, server);
    clearTimeout(entry.idle);
    entry.users++;
    try {
      return await work(entry.connection);
    } finally {
      if (--entry.users === 0)
        entry.idle = setTimeout(
          () => void this.#retire(entry),
          entry === this.#current.get(name) ? IDLE_MS : 0,
        ).unref();
    }
  }

  #connect(name: string, server: McpServer): PoolEntry {
    const settings = JSON.stringify(server);
    const old = this.#current.get(name);
    if (old?.settings === settings && !old.connection.lost) return old;
    if (old?.users === 0) void this.#retire(old);
    const entry = { connection: new Connection(name, server, this.#options), settings, users: 0 };
    this.#current.set(name, entry);
    this.#open.add(entry);
    return entry;
  }

  async #retire(entry: PoolEntry): Promise<void> {
    clearTimeout(entry.idle);
    await entry.connection.close();
    this.#open.delete(entry);
  }
}
