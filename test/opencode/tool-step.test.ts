import { readdirSync } from 'node:fs';
import path from 'node:path';
import Database from 'libsql';
import { afterAll, afterEach, describe, expect, test, vi } from 'vitest';
import { mcpServer } from '../support/mcp.ts';
import { offlineOpenCode, VERSIONS } from '../support/opencode.ts';
import { workspace } from '../support/workspace.ts';
import { isRunning, sleepingProcesses } from './processes.ts';

vi.setConfig({ testTimeout: 120_000 });

const numbered = (count: number) => Array.from({ length: count }, (_, index) => `line ${index + 1}`).join('\n');
const texts = {
  'many.txt': `${numbered(12_000)}\n`,
  'wide.txt': `  ${'é'.repeat(70_000)}  `,
  'windows.txt': '\uFEFFone\r\ntwo\r\n\r\nfour\r\n',
  'empty.txt': '',
};

const counting = `Array.from({ length: to }, (_, index) => 'line ' + (index + 1)).join('\\n')`;
const ownTools = {
  1: {
    '.opencode/tools/count.js': `export default {
      description: 'Counts', args: { to: { type: 'number' } }, execute: async ({ to }) => ${counting} };`,
    '.opencode/plugins/greeter.js': `export const Greeter = async () => ({ tool: {
      greet: { description: 'Greets', args: { name: { type: 'string' } }, execute: async ({ name }) => 'Hello, ' + name },
    } });`,
  },
  2: {
    '.opencode/plugins/own/index.js': `export default { id: 'own', setup: async ({ tool }) => void await tool.transform((tools) => {
      const input = (name, type) => ({ type: 'object', properties: { [name]: { type } } });
      tools.add({ name: 'count', description: 'Counts', input: input('to', 'number'), execute: async ({ to }) => ({ content: ${counting} }) });
      tools.add({ name: 'greet', description: 'Greets', input: input('name', 'string'), execute: async ({ name }) => ({ content: 'Hello, ' + name }) });
    }) };`,
  },
};

const step = (tool: string, args?: object, more = {}) => [{ id: 'use', type: 'tool', tool, args, ...more }];

describe.each(VERSIONS)('on OpenCode %i', async (version) => {
  const opencode = await offlineOpenCode(
    {
      mcp: { chat: mcpServer, off: { ...mcpServer, enabled: false } },
      permission: {
        read: { '*private.txt': 'deny' },
        bash: { 'touch denied*': 'deny', 'touch asked*': 'ask' },
        webfetch: 'deny',
      },
    },
    version,
  );
  afterAll(() => opencode.close());
  const space = workspace(
    {
      ...texts,
      'private.txt': 'not for tools',
      ...Object.fromEntries(Array.from({ length: 120 }, (_, index) => [`heap/${index}.log`, ''])),
      ...ownTools[version],
    },
    opencode.env,
    afterAll,
  );
  afterEach(() => expect(opencode.model.requests()).toEqual([]));

  const use = async (tool: string, args?: object, more = {}) => (await space.run(step(tool, args, more))).steps.use;
  async function resultOf(tool: string, args?: object) {
    const { output, error } = await use(tool, args);
    expect(error).toBeNull();
    return output.result;
  }
  const errorOf = async (tool: string, args?: object, more = {}) => (await space.run(step(tool, args, more))).error;

  describe('read', () => {
    test.each(Object.keys(texts))('gives %s as it is', async (filePath) => {
      expect(await resultOf('read', { filePath })).toBe(texts[filePath]);
    });

    test('gives the lines that are asked for, by either name of the path', async () => {
      expect(await resultOf('read', { path: 'windows.txt', offset: 2, limit: 2 })).toBe('two\r\n\r\n');
    });

    test('names a file that is not there', async () => {
      expect(await errorOf('read', { filePath: 'absent.txt' })).toMatch(/not found.*absent\.txt/i);
    });
  });

  describe('a command', () => {
    test('gives all that it printed, or nothing', async () => {
      expect(await resultOf('bash', { command: 'cat many.txt' })).toBe(texts['many.txt']);
      expect(await resultOf('shell', { command: 'true', description: 'Nothing' })).toBe('');
    });

    test('fails with its exit code and last words', async () => {
      expect(await errorOf('bash', { command: 'echo no luck >&2; exit 3' })).toMatch(/code 3[^]*no luck/);
    });

    test('does not see the secret of the echo model', async () => {
      expect(await resultOf('bash', { command: 'env' })).not.toMatch(/BATON_ECHO_SECRET=./);
    });

    test('is ended by a cancel', async () => {
      const runId = await space.start(step('bash', { command: 'echo $$ $PPID > cancelled; exec sleep 600' }));
      const { command } = await sleepingProcesses(space.root, 'cancelled');
      const app = await space.app();
      await app.cancel(runId);
      expect((await app.settled(runId)).status).toBe('cancelled');
      expect(isRunning(command)).toBe(false);
    });

    test('fails at a timeout, of the step or of its own', async () => {
      expect(await errorOf('bash', { command: 'sleep 600' }, { timeout: 500 })).toMatch(/timed out/i);
      expect(await errorOf('bash', { command: 'sleep 600', timeout: 100 })).toContain('ran past the "timeout"');
    });
  });

  test('write and edit change a file, with values as data', async () => {
    const text = '$(id) "{{x}}" \\ \n';
    const steps = [
      ...step('write', { filePath: 'out.txt', content: 'old {{inputs.text}}' }),
      { id: 'edit', type: 'tool', tool: 'edit', args: { filePath: 'out.txt', oldString: 'old', newString: 'new' } },
    ];
    expect((await space.run(steps, { text })).error).toBeNull();
    expect(space.read('out.txt')).toBe(`new ${text}`);
  });

  test('a search gives all that it found, or fails', async () => {
    expect(await resultOf('glob', { pattern: 'wid*.txt' })).toBe(space.path('wide.txt'));
    expect(await resultOf('glob', { pattern: '*.absent' })).toBe('');
    expect(await errorOf('glob', { pattern: 'heap/*.log' })).toContain('found more than OpenCode lets it give');
  });

  test("custom and plugins' tools run, uncut", async () => {
    expect(await resultOf('count', { to: 9000 })).toBe(numbered(9000));
    expect(await resultOf('greet', { name: 'Ada' })).toBe('Hello, Ada');
  });

  describe('an MCP tool', () => {
    test('gets values with their types, and gives its structured result', async () => {
      const { steps } = await space.run(
        {
          inputs: { count: 'number', tags: 'array' },
          steps: step('chat_send', { text: 'n={{inputs.count}}', count: '{{inputs.count}}', tags: '{{inputs.tags}}' }),
        },
        { count: 3, tags: ['a', 'b'] },
      );
      expect(steps.use.output).toEqual({ result: { ok: true, sent: { text: 'n=3', count: 3, tags: ['a', 'b'] } } });
    });

    test('gives its text, uncut', async () => {
      expect(await resultOf('chat_lines', { count: 9000 })).toBe(numbered(9000));
    });

    test('fails with its error', async () => {
      expect(await errorOf('chat_fail')).toContain('The channel is archived.');
    });

    test('is not called with bad arguments', async () => {
      const error = await errorOf('chat_send', { txt: 'hi', count: 'three' });
      expect(error).toContain('It takes no "txt". Did you mean "text"?');
      expect(error).toContain('"text" is missing');
      expect(error).toContain('"count" must be number');
    });

    test('hears of a cancel', async () => {
      const runId = await space.start(step('chat_hang', { file: space.path('hung') }));
      const state = () => space.exists('hung') && space.read('hung');
      await expect.poll(state, { timeout: 60_000 }).toBe('started');
      await (await space.app()).cancel(runId);
      await expect.poll(state, { timeout: 60_000 }).toBe('cancelled');
    });
  });

  describe("the user's permissions", () => {
    test('deny', async () => {
      expect(await errorOf('read', { filePath: 'private.txt' })).toContain('"deny" rule');
      expect(await errorOf('bash', { command: 'touch denied' })).toContain('"deny" rule');
      expect(space.exists('denied')).toBe(false);
      await expect(space.start(step('webfetch'))).rejects.toThrow('permissions deny it');
    });

    test.each([
      ['allow', 'completed'],
      ['deny', 'failed'],
    ])('ask a person, who may %s', async (choice, status) => {
      const app = await space.app();
      const runId = await space.start(step('bash', { command: `touch asked-${choice}` }));
      await expect
        .poll(async () => JSON.stringify(await app.batches(runId, 0)), { timeout: 60_000 })
        .toContain('The step asks to run this in');
      expect(space.exists(`asked-${choice}`)).toBe(false);
      await app.resume(runId, { choice });
      expect((await app.settled(runId)).status).toBe(status);
      expect(space.exists(`asked-${choice}`)).toBe(choice === 'allow');
    });
  });

  test('an unknown tool is named before any step runs', async () => {
    const start = space.start([{ id: 'first', type: 'shell', command: 'touch ran' }, ...step('chat_sned')]);
    await expect(start).rejects.toThrow(
      /Step "use".*no tool "chat_sned".*Did you mean "chat_send"\?\n.*"off".*disabled/,
    );
    expect(space.exists('ran')).toBe(false);
  });

  test('no session is left behind', async () => {
    await use('read', { filePath: 'absent.txt' });
    const data = path.join(opencode.env.XDG_DATA_HOME, 'opencode');
    const database = new Database(
      path.join(
        data,
        readdirSync(data).find((name) => name.endsWith('.db')),
      ),
    );
    const tables = database.prepare("SELECT name FROM sqlite_master WHERE name IN ('session', 'session_v2')").all();
    expect(tables).not.toEqual([]);
    for (const { name } of tables) expect(database.prepare(`SELECT title FROM ${name}`).all()).toEqual([]);
    database.close();
  });
});

test.each([
  ['bash', { command: 'echo "{{inputs.name}}"' }, 'Use a step of type "shell"'],
  ['shell', { command: '{{inputs.name}}' }, 'Use a step of type "shell"'],
  ['task', {}, 'Use a step of type "agent"'],
  ['{{inputs.name}}', {}, 'must be written out'],
])('validation refuses %s with %j', async (tool, args, message) => {
  await expect(workspace().start(step(tool, args), { name: 'x' })).rejects.toThrow(message);
});
