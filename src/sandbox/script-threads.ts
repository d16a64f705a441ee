import { LRUCache } from 'lru-cache';
import { SandboxThread } from './thread.ts';

const MOST_WAITING = 16;
const KEPT_MS = 120_000;

/** The threads of scripts that wait between turns. Any may be dropped, since a script can be replayed. */
export class ScriptThreads {
  private readonly waiting = new LRUCache<string, { thread: SandboxThread; turns: number }>({
    max: MOST_WAITING,
    ttl: KEPT_MS,
    ttlAutopurge: true,
    dispose: ({ thread }, _, reason) => void (reason !== 'delete' && thread.close()),
  });

  /** The thread of a script that has returned, which spares the next one a cold start. */
  private spare: SandboxThread | undefined;

  /** The script's thread, if it has taken exactly that many turns. With none taken, a free thread. */
  take(script: string, turns: number): SandboxThread | undefined {
    const kept = this.waiting.get(script);
    this.waiting.delete(script);
    if (kept?.turns === turns && kept.thread.isAlive) return kept.thread;
    void kept?.thread.close();
    if (turns > 0) return undefined;
    const { spare } = this;
    this.spare = undefined;
    return spare?.isAlive ? spare : new SandboxThread();
  }

  free(thread: SandboxThread): void {
    void this.spare?.close();
    this.spare = thread;
  }

  keep(script: string, turns: number, thread: SandboxThread): void {
    this.waiting.set(script, { thread, turns });
  }

  async close(): Promise<void> {
    const threads = [...this.waiting.values()];
    this.waiting.clear();
    await Promise.all([this.spare?.close(), ...threads.map(({ thread }) => thread.close())]);
  }
}
