import { expect, test } from 'vitest';
import { baton } from '../support/cli.ts';
import { sh } from '../support/steps.ts';
import { workspace } from '../support/workspace.ts';

const FILE = '.opencode/workflows/file.js';
const script = (body, meta = '', name = 'audit') => `export const meta = { name: '${name}', ${meta} };\n${body}`;

async function run(ws, workflow, inputs = {}) {
  const app = await ws.app();
  return app.settled(await app.start({ workflow, inputs, source: 'test' }));
}

test('a script is listed from its meta, as people save it, and fails at its own line', async () => {
  const lines = [
    '\uFEFF#!/usr/bin/env node',
    '/* export const meta = { name: "old" } */',
    'export const meta = {',
    '  name: `audit`, description: "Two " + `parts`, whenToUse: "Often", author: "Ada",',
    '  phases: ["List", { title: "Rank", detail: "Worst first", model: "haiku", icon: "x" }],',
    '  maxCost: 2, maxTokens: 500, timeout: 60 * 1000,',
    '}',
    'if (args) return [helper(), budget.total];',
    'throw new Error("no args");',
    'function helper() { return meta.name }',
  ];
  const ws = workspace({ [FILE]: lines.join('\r\n') });
  const app = await ws.app();
  const phases = [{ title: 'List' }, { title: 'Rank', detail: 'Worst first', model: 'haiku' }];
  expect(await app.workflows()).toMatchObject([
    { id: 'audit', description: 'Two parts', problems: [], module: undefined, script: { whenToUse: 'Often', phases } },
  ]);
  expect(await app.definition('audit')).toMatchObject({ maxCost: 2, timeout: 60_000 });
  expect((await run(ws, 'audit', { a: 1 })).result).toEqual(['audit', 500]);
  expect((await run(ws, 'audit')).error).toMatch(/no args.*line 9/s);
});

test.each(
  [
    [script('let a = ;'), '2:9 error', 'syntax error'],
    [script('const a: string = "";'), '2:8 error', 'TypeScript'],
    [script('interface A {}'), '2:1 error', 'TypeScript'],
    [script('import fs from "fs";'), '2:1 error', 'cannot import'],
    [script('await import("fs");'), '2:7 error', 'cannot import'],
    [script('export default 1;'), '2:1 error', 'exports only'],
    [script(' Date.now();'), '2:2 warning', 'Date.now()'],
    [script('new Date(); new Date(args);'), '2:1 warning', 'new Date()'],
    [script('Math.random();'), '2:1 warning', 'args'],
    [script('', '\ndescription: make()'), '2:14 error', 'without running'],
    [script('', '\n...more'), '2:1 error', 'without running'],
    [script('', '\nmaxCost: -1'), '2:10 error', 'maxCost'],
    [script('', '\nphases: [{ detail: "x" }]'), '2:10 error', 'title'],
    [script('', '\nmaxcost: 1'), '2:1 warning', 'Did you mean "maxCost"'],
    ['export const meta = {};', '1:21 error', 'needs a "name"'],
    [`const a = 'open\n${script('')}`, '1:11 error', 'Unterminated'],
    ['return 1;', '1:1 error', 'begins with'],
    [script('// more\n'.repeat(140_000)), '1:1 error', 'limit of 1 MB'],
  ].map(([text, place, words]) => ({ text, place, words })),
)('unsaved text: $place $words', async ({ text, place, words }) => {
  const ws = workspace({ [FILE]: script('') });
  const { problems, script: about } = await (await ws.app()).check(ws.path(FILE), text);
  expect(problems.map(({ line, column, severity }) => `${line}:${column} ${severity}`)).toEqual([place]);
  expect(problems[0].message).toContain(words);
  expect(about).toBeDefined();
});

test('a script step in YAML gets the same checks', async () => {
  const ws = workspace();
  const file = ws.define(
    'a',
    'steps:\n  - id: a\n    type: script\n    source: |\n      Date.now();\n      export {};\n',
  );
  expect((await (await ws.app()).check(file)).problems).toMatchObject([
    { line: 5, column: 7, severity: 'warning' },
    { line: 6, code: 'script-export' },
  ]);
});

test('only scripts are read from .claude/workflows, and only theirs may edit the workspace', async () => {
  const helpers = Array.from({ length: 6000 }, (_, n) => `function helper${n}(a) { return a + ${n}; }`).join('\n');
  const ws = workspace({
    [FILE]: script(''),
    '.claude/workflows/big.js': script(`${helpers}\nreturn helper5999(1);`, '', 'big'),
    '../home/.claude/workflows/mine.js': 'const meta = { name: "mine" };\nexport { meta };\nreturn 1;',
    '.claude/workflows/notes.yaml': 'a: 1',
    '.claude/workflows/tool.js': 'export default { id: "tool", steps: [] };',
  });
  const app = await ws.app();
  const ids = (await app.workflows()).map(({ id }) => id);
  expect(ids).toEqual(['audit', 'big', 'mine']);
  const edits = await Promise.all(ids.map(async (id) => Boolean((await app.definition(id)).steps[0].editsWorkspace)));
  expect(edits).toEqual([false, true, true]);
  expect([(await run(ws, 'big')).result, (await run(ws, 'mine')).result]).toEqual([6000, 1]);
});

test('workflow() finds a script by id or path, and no path runs a definition in code', async () => {
  const calls = `[['inner', 'a'], ['lib/far.js', [1]], [{ scriptPath: './lib/far.js' }, { b: 2 }], ['lib/code.js'], [args], ['no.js']]`;
  const ws = workspace({
    [FILE]: script(`return Promise.all(${calls}.map((call) => workflow(...call).catch((error) => error.message)));`),
    '.opencode/workflows/other.js': script('return args;', '', 'inner'),
    'lib/far.js': script('return args;', '', 'far'),
    'lib/code.js': `(await import('node:fs')).writeFileSync('ran', ''); export default {};`,
  });
  const { json } = await baton(ws, ['run', 'audit', `args=${ws.path('lib/code.js')}`, '--json']);
  const refusal = expect.stringContaining('no .js file that exports "meta"');
  expect(json.result).toEqual(['a', [1], { b: 2 }, refusal, refusal, expect.stringContaining('no workflow "no.js"')]);
  ws.write('.opencode/workflows/code.js', ws.read('lib/code.js'));
  expect((await run(ws, 'audit', { args: 'code' })).result[4]).toContain('not enabled');
  expect(ws.exists('ran')).toBe(false);
});

test('the CLI shows a script, its calls by phase and label, its log and its whole result', async () => {
  const body = `phase('Check'); log('two to go');
    await parallel(['good', 'bad'].map((id) => () => workflow(id)));
    return { text: 'done', success: true, args };`;
  const ws = workspace({
    [FILE]: script(body, `whenToUse: 'Often', phases: ['Check', { title: 'End', detail: 'Last' }]`),
  });
  ws.define('good', [sh('a', 'echo fine')]);
  ws.define('bad', [sh('a', 'exit 3')]);
  const [ran, typed, list, show, graph] = await Promise.all(
    [
      ['run', 'audit', '--args', '[1]'],
      ['run', 'audit', 'dir=src', '--json'],
      ['list'],
      ['show', 'audit'],
      ['graph', 'audit'],
    ].map((words) => baton(ws, words)),
  );
  expect(typed.json.result.args).toEqual({ dir: 'src' });
  expect(list.stdout).toMatch(/audit +script +Often/);
  expect(show.stdout).toMatch(/Often.*Phases\s+Check\s+End +Last/s);
  expect(graph.stdout).toMatch(/"Check"\] --> \w+\["End"/);
  expect(ran.stderr).toContain('script │ two to go');
  expect(ran.stderr).toMatch(/Check › bad failed · .*3/);
  expect(ran.stdout).toContain(JSON.stringify({ text: 'done', success: true, args: [1] }, null, 2));
  const [status, logs] = await Promise.all(['status', 'logs'].map((word) => baton(ws, [word, typed.json.runId])));
  expect(status.stdout).toMatch(/Check › good +completed.*Check › bad +failed +\S/s);
  expect(logs.stdout).toMatch(/two to go.*gives null/s);
  expect(logs.stdout).toContain('── Check › good/a\nfine');
});
