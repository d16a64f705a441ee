import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Confirmation } from '../tool.ts';
import type { BusEvent, Config, HasRules, ToolCall } from './plugin-api.ts';

const PERMISSION = 'workflow gate';
const RULE = `${PERMISSION}*`;
/** Flags with which OpenCode approves every permission prompt. */
const AUTO_APPROVE_FLAG = /^--(auto|yolo|dangerously-skip-permissions)(=true)?$/;

/** The terminal's prompt cannot be scrolled, and in half a window has room for about this much on its one line. */
const MOST_LINES = 5;
const MOST_CHARACTERS = 280;

/** What the terminal shows of a message. One that it would garble or cut is put whole in a file, until it is answered. */
function briefOf(message: string): { brief: string; folder?: string } {
  const oneLine = (text: string): string => text.replace(/[\s\p{Cc}]+/gu, ' ');
  if (message.length <= MOST_CHARACTERS && message.split('\n').length <= MOST_LINES) return { brief: oneLine(message) };
  const folder = mkdtempSync(join(tmpdir(), 'baton-'));
  const file = join(folder, 'question.txt');
  writeFileSync(file, message, { mode: 0o400 });
  const lead = oneLine(message.split('\n\n', 1)[0]!);
  const start = lead.length > MOST_CHARACTERS ? `${lead.slice(0, MOST_CHARACTERS)}…` : lead;
  return { brief: `Read all of this first, in ${file} · ${start}`, folder };
}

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
    const { brief, folder } = briefOf(message);
    const permission = `${PERMISSION}: ${brief}`;
    const allowed = await call.ask({ permission, patterns: [message], always: [], metadata: { batonRequest } }).then(
      () => true,
      () => false,
    );
    if (folder) rmSync(folder, { recursive: true, force: true });
    const shown = this.#shown.get(batonRequest);
    this.#shown.delete(batonRequest);
    return !shown ? 'nobody' : allowed ? 'yes' : 'no';
  }
}
