import { messageOf } from '../../model/errors.ts';
import type { SlashCommand } from '../tool.ts';
import type { BatonProcess } from './baton-process.ts';
import type { Config, Part, PluginInput } from './plugin-api.ts';

const TEMPLATE = 'A Baton command.';
const UNTITLED = /^New session - \d{4}-/;

type Message = { id: string };

/**
 * OpenCode has no way to mark a command as handled, and a hook that throws fails the request. So the answer becomes the
 * command's message, and the turn that follows is ended just before it would call the model.
 */
export function commandHooks(
  { client }: PluginInput,
  baton: BatonProcess,
): { configure(config: Config, offered: SlashCommand[]): void; hooks: object } {
  const ours = new Set<string>();
  const answered = new Set<string>();

  function configure(config: Config, offered: SlashCommand[]): void {
    const commands = (config.command ??= {});
    // A command of that name is the user's own, or that of a second copy of this plugin.
    for (const { name, description } of offered.filter((each) => !Object.hasOwn(commands, each.name))) {
      commands[name] = { description, template: TEMPLATE };
      ours.add(name);
    }
  }

  const hooks = {
    async 'command.execute.before'(
      { command, sessionID, arguments: line }: { command: string; sessionID: string; arguments: string },
      { parts }: { parts: Part[] },
    ): Promise<void> {
      if (!ours.has(command)) return;
      const answer = await baton.command(command, line).catch(messageOf);
      const session = { path: { id: sessionID } };
      const [{ data: about }, { data: statuses }] = await Promise.all([
        client.session.get(session),
        client.session.status(),
      ]);
      // OpenCode would call the model to generate a title.
      if (UNTITLED.test(about?.title ?? '')) await client.session.update({ ...session, body: { title: 'Workflows' } });
      // A busy agent is not interrupted, and reads the answer in its current turn.
      const batonEndsTurn = (statuses?.[sessionID]?.type ?? 'idle') === 'idle';
      // The line is not repeated, since it may hold a secret input.
      const text = `Output of /${command}:\n\n${answer.trimEnd()}`;
      parts.splice(0, parts.length, { type: 'text', text, metadata: { batonEndsTurn } });
    },
    'chat.message'(_: unknown, { message, parts }: { message: Message; parts: Part[] }): Promise<void> {
      if (parts.some(({ metadata }) => metadata?.batonEndsTurn === true)) answered.add(message.id);
      return Promise.resolve();
    },
    async 'chat.params'({ sessionID, message }: { sessionID: string; message: Message }): Promise<void> {
      if (answered.delete(message.id)) await client.session.abort({ path: { id: sessionID } });
    },
  };
  return { configure, hooks };
}
