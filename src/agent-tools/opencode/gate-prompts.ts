import { randomUUID } from 'node:crypto';
import type { Confirmation } from '../tool.ts';
import type { BusEvent, Config, HasRules, ToolCall } from './plugin-api.ts';

const PERMISSION = 'workflow gate';
const RULE = `${PERMISSION}*`;
/** Flags with which OpenCode approves every permission prompt. */
const AUTO_APPROVE_FLAG = /^--(auto|yolo|dangerously-skip-permissions)(=true)?$/;

/** Puts Baton's `ask` rule last, since the last rule that matches wins. */
function appendAskRule(scope: HasRules): void {
  const { permission = {} } = scope;
  const { [RULE]: own, ...others } = typeof permission === 'string' ? { '*': permission } : permission;
  scope.permission = { ...others, [RULE]: own === 'deny' ? 'deny' : 'ask' };
}

/** Asks the person through OpenCode's permission prompt. */
export class GatePrompts {
  /**
   * Whether OpenCode has shown each open request. A session's rules can allow one without showing it, which is not
   * consent.
   */
  readonly #shown = new Map<unknown, boolean>();

  configure(config: Config): void {
    for (const scope of [config, ...Object.values(config.agent ?? {})]) if (scope?.permission) appendAskRule(scope);
    appendAskRule(config);
  }

  onEvent({ type, properties }: BusEvent): void {
    const id = properties?.metadata?.batonRequest;
    if (type === 'permission.asked' && this.#shown.has(id)) this.#shown.set(id, true);
  }

  async confirm(call: ToolCall, message: string): Promise<Confirmation> {
    if (process.argv.some((word) => AUTO_APPROVE_FLAG.test(word))) return 'nobody';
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
