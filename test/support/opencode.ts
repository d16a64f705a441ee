import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { openCodePrograms } from '../../scripts/npm-tools.mjs';
import { type Reply, type ScriptedModel, startModel } from './model.ts';

export const VERSIONS = [1, 2] as const;
export type Version = (typeof VERSIONS)[number];

/** Installed on import, where no test's timeout applies. */
const programs = await openCodePrograms();
export const programOf = (version: Version): string => programs[version];

/** Version 2 would look for these on the machine's own ports. */
const NO_DISCOVERY = ['ollama', 'lmstudio', 'vllm'].map((name) => `-opencode.provider.${name}`);

/** Version 2 waits seconds between tries, however soon the model says that it may try again. */
const QUICK_RETRIES = `export default {
  id: 'quick-retries',
  setup: async ({ session }) => void (await session.hook('retry', (event) => {
    if (event.decision.retry) event.decision = { retry: true, delay: event.error.retryAfterMs ?? 10 };
  })),
};`;

async function pluginsOfVersion2(home: string): Promise<string[]> {
  const folder = path.join(home, 'quick-retries');
  await mkdir(folder);
  await writeFile(path.join(folder, 'index.js'), QUICK_RETRIES);
  return [...NO_DISCOVERY, folder];
}

/** The chat's spinners would have the editor's terminal redraw without pause. */
async function stillTerminal(home: string): Promise<void> {
  await mkdir(path.join(home, 'STATE/opencode'), { recursive: true });
  await writeFile(path.join(home, 'STATE/opencode/kv.json'), JSON.stringify({ animations_enabled: false }));
}

const DISABLED = [
  'MODELS_FETCH',
  'AUTOUPDATE',
  'LSP_DOWNLOAD',
  'DEFAULT_PLUGINS',
  'CLAUDE_CODE',
  'EXTERNAL_SKILLS',
  'FREE_MODELS',
];

const RENAMED: Record<string, string> = { bash: 'shell', task: 'subagent', filePath: 'path', subagent_type: 'agent' };
const renamed = (name: string): string => RENAMED[name] ?? name;

/** Lets one script serve both versions, by giving its tools and their arguments the names of version 2. */
function forVersion2(reply: Reply | string): Reply | string {
  if (typeof reply === 'string') return reply;
  const calls = reply.calls?.map(({ tool, args }) => ({
    tool: renamed(tool),
    args: Object.fromEntries(Object.entries(args).map(([name, value]) => [renamed(name), value as unknown])),
  }));
  return { ...reply, calls };
}

export interface OfflineOpenCode {
  /** This version's name for what version 1 calls `name`, such as `bash`. */
  nameOf: (name: string) => string;
  model: ScriptedModel;
  /** Add this to the environment of `openApp`, the CLI or VS Code. */
  env: Record<string, string>;
  /** Call it after whatever was given `env` has ended. */
  close(): Promise<void>;
}

/**
 * Lets Baton start the real OpenCode with no network and none of the user's settings. Its models are `mock/m1`
 * (the default, at $0.00045 a turn) and `mock/m2`. `config` is added to its configuration.
 *
 *     const opencode = await offlineOpenCode();
 *     opencode.model.on('Review', call('read', { filePath: 'a.txt' }), 'Looks good.');
 */
export async function offlineOpenCode(
  config: object = {},
  version: Version = 1,
  { knowsAllModels = false } = {},
): Promise<OfflineOpenCode> {
  const model = await startModel();
  const home = await mkdtemp(path.join(tmpdir(), 'baton-opencode-'));
  await stillTerminal(home);
  const noModels = path.join(home, 'models.json');
  await writeFile(noModels, '{}');
  const m1 = { tool_call: true, limit: { context: 200_000, output: 8000 }, cost: { input: 3, output: 15 } };
  const options = { baseURL: model.url, apiKey: 'unused' };
  const env = {
    BATON_OPENCODE: programOf(version),
    OPENCODE_TEST_HOME: home,
    ...Object.fromEntries(
      ['CONFIG', 'DATA', 'CACHE', 'STATE'].map((name) => [`XDG_${name}_HOME`, path.join(home, name)]),
    ),
    ...Object.fromEntries(DISABLED.map((name) => [`OPENCODE_DISABLE_${name}`, '1'])),
    // Its last compiler takes a fifth of a start's time, which no test lasts long enough to earn back.
    BUN_JSC_useFTLJIT: '0',
    // Version 1 takes most of a second to list every provider's models, for each folder. Only the bench waits for that.
    ...(version === 1 && !knowsAllModels && { OPENCODE_MODELS_PATH: noModels }),
    npm_config_offline: 'true',
    npm_config_cache: path.join(home, 'npm'),
    OPENCODE_CONFIG_CONTENT: JSON.stringify({
      provider: { mock: { npm: '@ai-sdk/openai-compatible', options, models: { m1, m2: m1 } } },
      enabled_providers: ['mock'],
      model: 'mock/m1',
      small_model: 'mock/m1',
      share: 'disabled',
      lsp: false,
      formatter: false,
      snapshot: false,
      ...(version === 2 && { plugins: await pluginsOfVersion2(home) }),
      ...config,
    }),
  };
  return {
    nameOf: version === 2 ? renamed : (name) => name,
    model:
      version === 2 ? { ...model, on: (words, ...replies) => model.on(words, ...replies.map(forVersion2)) } : model,
    env,
    async close() {
      model.close();
      await rm(home, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
