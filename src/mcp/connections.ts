import type { McpServer } from '../agents/mcp-setup.ts';
import { BatonError } from '../model/errors.ts';
import { Connection, type Surroundings } from './connection.ts';

const IDLE_MS = 5 * 60_000;

interface Held {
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
  readonly #around: Surroundings;
  readonly #current = new Map<string, Held>();
  readonly #open = new Set<Held>();

  constructor(around: Surroundings) {
    this.#around = around;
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
    await Promise.all([...this.#open].map((held) => this.#retire(held)));
  }

  async #hold<Value>(
    name: string,
    server: McpServer,
    work: (connection: Connection) => Promise<Value>,
  ): Promise<Value> {
    const held = this.#connect(name, server);
    clearTimeout(held.idle);
    held.users++;
    try {
      return await work(held.connection);
    } finally {
      if (--held.users === 0)
        held.idle = setTimeout(() => void this.#retire(held), held === this.#current.get(name) ? IDLE_MS : 0).unref();
    }
  }

  #connect(name: string, server: McpServer): Held {
    const settings = JSON.stringify(server);
    const old = this.#current.get(name);
    if (old?.settings === settings && !old.connection.lost) return old;
    if (old?.users === 0) void this.#retire(old);
    const held = { connection: new Connection(name, server, this.#around), settings, users: 0 };
    this.#current.set(name, held);
    this.#open.add(held);
    return held;
  }

  async #retire(held: Held): Promise<void> {
    clearTimeout(held.idle);
    await held.connection.close();
    this.#open.delete(held);
  }
}
