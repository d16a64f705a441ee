import { fileURLToPath } from 'node:url';
import { settingRecords } from '../../app/settings.ts';
import { agentTools, slashCommands } from '../registry.ts';
import type { AgentTool } from '../tool.ts';
import { BatonProcess } from './baton-process.ts';
import { commandHooks } from './command-hooks.ts';
import { GatePrompts } from './gate-prompts.ts';
import { offeredLoops } from './offered-loops.ts';
import type { BusEvent, Config, PluginInput, ToolCall } from './plugin-api.ts';

const PASSWORD = 'OPENCODE_SERVER_PASSWORD';

type Env = Record<string, string | undefined>;

/** OpenCode awaits a promise from every hook. */
function hook<Given extends unknown[]>(work: (...given: Given) => void): (...given: Given) => Promise<void> {
  return (...given) => Promise.resolve(work(...given));
}

/** The hooks of the plugin for OpenCode 1. OpenCode runs on Bun, so all work is delegated to a Node process. */
export function pluginHooks(input: PluginInput, { node, env }: { node: string; env: Env }): object {
  const baton = new BatonProcess({
    node,
    cli: fileURLToPath(new URL('./cli.js', import.meta.url)),
    cwd: input.directory,
    env: { ...process.env, ...env, [PASSWORD]: undefined },
  });
  const prompts = new GatePrompts();
  const commands = commandHooks(input, baton);

  const offered = ({ name, description, schema }: AgentTool): object => ({
    description,
    args: schema.properties,
    async execute(given: Record<string, unknown>, call: ToolCall): Promise<string> {
      // OpenCode applies the user's rules to a plugin's tool only where the tool asks.
      const pattern =
        [given.mode, given.workflowId].filter((word) => typeof word === 'string' && word).join(' ') || '*';
      await call.ask({ permission: name, patterns: [pattern], always: [pattern], metadata: {} });
      return baton.call(name, given, {
        signal: call.abort,
        sessionId: call.sessionID,
        confirm: (message) => prompts.confirm(call, message),
      });
    },
  });

  return {
    ...commands.hooks,
    tool: Object.fromEntries(agentTools.map((tool) => [tool.name, offered(tool)])),
    // From `args` alone, OpenCode would tell the model that every argument is required.
    'tool.definition': hook(({ toolID }: { toolID: string }, definition: { jsonSchema?: unknown }) => {
      const tool = agentTools.find(({ name }) => name === toolID);
      if (tool) definition.jsonSchema = JSON.parse(JSON.stringify(tool.schema));
    }),
    async config(config: Config): Promise<void> {
      prompts.configure(config);
      // A bad setting must not keep OpenCode from starting. `/workflow` reports it later.
      const loops = await offeredLoops(input.directory, { ...process.env, ...env }).catch(() => []);
      commands.configure(config, [...slashCommands, ...loops]);
    },
    event: hook(({ event }: { event: BusEvent }) => prompts.onEvent(event)),
    // A shell with no session is the person's own terminal.
    'shell.env': hook(({ sessionID }: { sessionID?: string }, shell: { env: Env }) => {
      const hidden = { [settingRecords.encryptionKey.env]: undefined, [PASSWORD]: undefined };
      if (sessionID) Object.assign(shell.env, hidden, { BATON_AGENT: '1' });
    }),
    dispose: hook(() => baton.close()),
  };
}
