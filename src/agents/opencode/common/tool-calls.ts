import { setTimeout as sleep } from 'node:timers/promises';
import type { PermissionRequest, ToolCall } from '../../backend.ts';

const WAIT_MS = 2000;
const POLL_MS = 10;

/** The calls of one prompt. A request for a permission names its call, but lacks the arguments, and may come before them. */
export class ToolCalls {
  readonly #calls = new Map<string, ToolCall>();

  /** Some providers number the calls of each message afresh. */
  add(messageId: string, callId: string, call: ToolCall): void {
    this.#calls.set(`${messageId} ${callId}`, call);
  }

  async get(messageId: string, callId: string): Promise<ToolCall | undefined> {
    const key = `${messageId} ${callId}`;
    for (let waited = 0; !this.#calls.has(key) && waited < WAIT_MS; waited += POLL_MS) await sleep(POLL_MS);
    return this.#calls.get(key);
  }
}

/** `checked` is the command that OpenCode is about to run, where it says so: a plugin may have rewritten the model's. */
export function commandOf(call: ToolCall | undefined, checked?: unknown): PermissionRequest['command'] {
  if (call?.tool !== 'bash' && call?.tool !== 'shell') return undefined;
  const { command, workdir } = call.args;
  const text = checked ?? command;
  return typeof text === 'string' ? { text, folder: typeof workdir === 'string' ? workdir : '.' } : undefined;
}
