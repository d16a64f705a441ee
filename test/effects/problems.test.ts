import { join } from 'node:path';
import { expect, test } from 'vitest';
import { workspace } from '../support/workspace.ts';

const PATTERN = String.raw`^(?<file>[^:]+):(?<line>\d+): (?<severity>\w+): (?<message>.+)$`;
const step = (problemMatcher, command, more = {}) => ({ id: 'check', type: 'shell', command, problemMatcher, ...more });
const tool = (path) => `"${process.execPath}" "${join(import.meta.dirname, '../../node_modules', path)}"`;

async function problemsIn(matcher, text) {
  const { steps } = await workspace({ said: text }).run([step(matcher, 'cat said')]);
  return steps.check.output.problems;
}

test.each(['false', 'true'])('tsc --pretty %s gives problems from the workspace, though it fails', async (pretty) => {
  const ws = workspace({ 'app/a (1).ts': '\nconst a: number = "";\n' });
  const command = `${tool('typescript/bin/tsc')} --noEmit --lib es5 --skipLibCheck --pretty ${pretty} *.ts`;
  const { check } = (await ws.run([step('tsc', command, { cwd: 'app' })])).steps;
  const message = "Type 'string' is not assignable to type 'number'.";
  expect(check.status).toBe('failed');
  expect(check.output.problems).toEqual([
    { file: 'app/a (1).ts', line: 2, column: 7, severity: 'error', code: 'TS2322', message },
  ]);
});

test("eslint's own coloured output is read", async () => {
  const ws = workspace({ 'a.js': 'debugger;\n', 'b.js': 'const = 1' });
  const command = `${tool('eslint/bin/eslint.js')} --color --no-config-lookup --rule no-debugger:1 a.js b.js`;
  expect((await ws.run([step('eslint', command)])).steps.check.output.problems).toEqual([
    {
      file: 'a.js',
      line: 1,
      column: 1,
      severity: 'warning',
      code: 'no-debugger',
      message: "Unexpected 'debugger' statement",
    },
    { file: 'b.js', line: 1, column: 7, severity: 'error', message: 'Parsing error: Unexpected token =' },
  ]);
});

test.each([
  'a.js: line 3, col 4, Warning - No (really). (@x/rule)',
  'a.js:3:4: No (really). [Warning/@x/rule]',
  'a.js(3,4): warning @x/rule : No (really).',
])('eslint on one line: %s', async (line) => {
  expect(await problemsIn('eslint', `${line}\r\n\r\n1 problem\r\n`)).toEqual([
    { file: 'a.js', line: 3, column: 4, severity: 'warning', code: '@x/rule', message: 'No (really).' },
  ]);
});

test('a flood is bounded, and keeps its errors', async () => {
  const problems = await problemsIn(PATTERN, `${'a.c:1: note: hm\n'.repeat(3000)}b.c:0: fatal: no\n`);
  expect(problems).toHaveLength(1000);
  expect(problems.slice(0, 2)).toEqual([
    { file: 'b.c', line: 1, severity: 'error', message: 'no' },
    { file: 'a.c', line: 1, severity: 'info', message: 'hm' },
  ]);
});

test('stderr is read, and secrets are masked', async () => {
  const steps = [step(PATTERN, 'echo a.c:1: error: bad {{inputs.token}} >&2')];
  const report = await workspace().run({ secrets: ['token'], steps }, { token: 'hunter2hunter2' });
  expect(report.steps.check.output.problems[0].message).toMatch(/^bad /);
  expect(JSON.stringify(report)).not.toContain('hunter2');
});

test('a pattern that backtracks for ever is ended with its step', async () => {
  const slow = step('^(?<file>(a+)+)(?<message>b)$', `echo ${'a'.repeat(60)}`, { timeout: 500 });
  expect((await workspace().run([slow])).steps.check.error).toMatch(/timed out/i);
});

test.each([
  ['gcc', /must be tsc, eslint/],
  ['(?<file>.', /Invalid regular expression/],
  ['(?<file>.)(?<msg>.)', /has no "msg"/],
])('the matcher %s is refused', async (matcher, message) => {
  const ws = workspace();
  const { problems } = await (await ws.app()).check(ws.define('bad', [step(matcher, 'true')]));
  expect(problems).toMatchObject([{ severity: 'error', message: expect.stringMatching(message) }]);
});
