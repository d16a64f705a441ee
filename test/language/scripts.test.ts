import { expect, test } from 'vitest';
import { loadText } from '../../src/language/load.ts';
import { js } from '../support/steps.ts';

const head = 'steps:\n  - id: a\n    type: eval\n    script: ';

test.each([
  ['yaml', `${head}| # note\n      const a = 1;\n\n      return a @ 2;\n`],
  ['yaml', `${head}>-\n      const a = 1;\n      return a @ 2;\n`.replaceAll('\n', '\r\n')],
  ['yaml', `${head}'return ''é😀'' @ 2'\n`],
  ['yaml', `${head}return 1\n      + @\n`],
  ['json', JSON.stringify({ steps: [js('a', 'const n = "\\n";\n\treturn n @ 2')] }, null, 2)],
])('a syntax error is placed in the file: %s %j', async (format, text) => {
  const lines = text.slice(0, text.indexOf('@')).split('\n');
  expect((await loadText(text, format, 'x')).problems).toMatchObject([
    { code: 'bad-script', severity: 'error', line: lines.length, column: lines.at(-1).length + 1 },
  ]);
});

async function problemsOf(definition) {
  const text = JSON.stringify({ inputs: { name: 'string' }, ...definition });
  const { problems } = await loadText(text, 'json', 'x');
  return problems.map(({ severity, start, end, message }) => `${severity} at ${text.slice(start, end)}: ${message}`);
}

test.each([
  ['return steps.biuld', /^warning at biuld: .*Did you mean "build"/],
  ['return steps["side"]', /^warning at side: .*Add "side" to the "after" of "a"/],
  ['return inputs?.nmae', /^warning at nmae: .*Did you mean "name"/],
  ['return inputs.item', /^warning at item/],
  ['import fs from "fs"', /^error.*cannot import/],
  ['return {{inputs.name}}', /^error.*not a template/],
  ['if (1) {\n', /^error at \{/],
])('%j is flagged', async (script, problem) => {
  const steps = [js('build', '1'), js('side', '1'), js('a', script, { after: ['build'] })];
  expect(await problemsOf({ steps })).toEqual([expect.stringMatching(problem)]);
});

test('what a script can see, and its own variables, are not flagged', async () => {
  const each = { id: 'each', type: 'iterator', items: [], runStep: js('x', 'return [inputs.item, steps.a, await 1]') };
  const own = js('b', 'const steps = []; steps.push("inputs.no"); return inputs.hasOwnProperty("x") // inputs.no');
  const definition = { steps: [js('a', 'inputs.name'), own, each], finally: [js('z', 'inputs.error; steps.each')] };
  expect(await problemsOf(definition)).toEqual([]);
});

test.each([
  [`agent('x', { lable: 'a', model: 'm' })`, [/^warning at lable: agent\(\) has no option "lable".*"label"/]],
  [`const base = { stallMs: 1 }; agent('x', { ...base }); agent('y', base)`, [/^warning at stallMs/]],
  [`spawnSession({ prompt: 'x', ...(args ? { tools: [] } : {}) })`, [/^warning at tools: spawnSession/]],
  [`agent('x', { [args]: 1, schema: { type: 'object' } }); setTimeout(() => {})`, []],
  [`const o = { other: 1 }; const ask = (o) => agent('x', o)`, []],
])('the options in %s are checked', async (source, problems) => {
  const found = await problemsOf({ steps: [{ id: 's', type: 'script', source }] });
  expect(found).toEqual(problems.map((problem) => expect.stringMatching(problem)));
});
