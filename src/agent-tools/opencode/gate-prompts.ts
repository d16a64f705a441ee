import { randomUUID } from 'node:crypto';
import type { Confirmation } from '../tool.ts';
import type { BusEvent, Config, HasRules, ToolCall } from './plugin-api.ts';

const PERMISSION = 'workflow gate';
const RULE = `${PERMISSION}*`;
/** Started with one of these, OpenCode says yes to every prompt. */
const ANSWERS_ITSELF = /^--(auto|yolo|dangerously-skip-permissions)(=true)?$/;

/** The last rule that matches wins. */
function endWithAsking(holder: HasRules): void {
  const { permission = {} } = holder;
  const { [RULE]: own, ...others } = typeof permission === 'string' ? { '*': permission } : permission;
  holder.permission = { ...others, [RULE]: own === 'deny' ? 'deny' : 'ask' };
}

/** Asks the person through OpenCode's permission prompt. */
export class GatePrompts {
  /** Whether OpenCode has shown each open request. A session's own rules can allow one unseen, which is no answer. */
  readonly #shown = new Map<unknown, boolean>();

  configure(config: Config): void {
    for (const holder of [config, ...Object.values(config.agent ?? {})]) if (holder?.permission) endWithAsking(holder);
    endWithAsking(config);
  }

  hear({ type, properties }: BusEvent): void {
    const id = properties?.metadata?.batonRequest;
    if (type === 'permission.asked' && this.#shown.has(id)) this.#shown.set(id, true);
  }

  async confirm(call: ToolCall, message: string): Promise<Confirmation> {
    if (process.argv.some((word) => ANSWERS_ITSELF.test(word))) return 'nobody';
    const batonRequest = randomUUID();
    this.#shown.set(batonRequest, false);
    // The terminal shows only a permission's name, and the web app its patterns. With no `always`, nothing is remembered.
    const permission = `${PERMISSION}: ${message.replace(/[\s\p{Cc}]+/gu, ' ')}`;
    const allowed = await call.ask({ permission, patterns: [message], always: [], metadata: { batonRequest } }).then(
      () => true,
      () => false,
    );
    const shown = this.#shown.get(batonRequest);
    this.#shown.delete(batonRequest);
    return !shown ? 'nobody' : allowed ? 'yes' : 'no';
  }
}
