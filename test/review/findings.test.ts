import { expect, test } from 'vitest';
import { schemaInstruction, readAnswer } from '../../src/effects/agent/answer.ts';
import { workspace } from '../support/workspace.ts';

const usual = { file: 'src/a.ts', line: 12, severity: 'error', message: 'Wrong.' };
const read = (json, wanted = {}, root = '/nowhere') =>
  readAnswer(`I looked.\n\`\`\`json\n${JSON.stringify(json)}\n\`\`\``, { findings: true, ...wanted }, root);

test('findings are understood as models write them', async () => {
  const { root } = workspace({ 'src/a.ts': '', 'b/src/a.ts': '' });
  const files = ['./src/a.ts', 'a/src/a.ts', '/src/a.ts', 'src\\a.ts', '`src/a.ts`', `file://${root}/src/a.ts`];
  const ways = [
    ...files.map((file) => ({ file })),
    ...['src/a.ts:12', 'src/a.ts#L12-L20'].map((file) => ({ file, line: null })),
    ...['12', '12-20', 'L12', [12, 20]].map((line) => ({ line })),
    ...['ERROR', 'Critical', '🔴 high', 'P1'].map((severity) => ({ severity })),
    { file: undefined, path: `${root}/src/a.ts`, column: null, extra: true },
  ];
  const written = ways.map((way) => ({ ...usual, ...way }));
  expect((await read({ findings: written }, {}, root)).outputs.findings).toEqual(ways.map(() => usual));
  const others = [
    { severity: 'Medium', file: 'b/src/a.ts' },
    { severity: 'nit', line: 0 },
  ];
  expect(
    (
      await read(
        others.map((way) => ({ ...usual, ...way })),
        {},
        root,
      )
    ).outputs.findings,
  ).toMatchObject([
    { severity: 'warning', file: 'b/src/a.ts' },
    { severity: 'info', line: 1 },
  ]);
});

test('what cannot be understood is named, and never taken for a clean review', async () => {
  expect((await read({ issues: [usual] })).faults).toEqual(['"findings" must be a list']);
  expect((await readAnswer('All fine.', { findings: true }, '/')).faults).toEqual(['it holds no valid JSON']);
  const { faults } = await read({ findings: [{ ...usual, file: '', severity: 'purple' }] });
  expect(faults.join()).toMatch(/"findings.0.file" is missing.*"findings.0.severity" must be/);
  expect(await read({ findings: [] })).toMatchObject({ outputs: { findings: [] }, faults: [] });
});

test('a finding on a file that does not exist is sent back', async () => {
  const { root } = workspace({ 'src/a.ts': '' });
  const findings = ['src/a.ts', 'src/made-up.ts', 'src', 'src/a.ts/b'].map((file) => ({ ...usual, file }));
  const { outputs, faults } = await read({ findings }, {}, root);
  expect(faults.join()).toMatch(/there is no file "src\/made-up.ts", "src".*"src\/a.ts\/b"/);
  expect(outputs.findings).toEqual([]);
});

test('JSON inside a sentence is read, but no bracket of prose, draft or part of a broken answer', async () => {
  const { root } = workspace({ 'src/a.ts': '' });
  const one = JSON.stringify({ ...usual, message: 'A "}" is lost.' });
  const found = async (text) => (await readAnswer(text, { findings: true }, root)).outputs.findings?.length;
  expect(await found(`I found {"findings": [${one}]} in {all}, see [1].`)).toBe(1);
  expect(await found(`Here they are: \`[${one}, ${one}]\`.`)).toBe(2);
  expect(await found('All is well: {"findings": []}.')).toBe(0);
  expect(await found('It crashes when given [].')).toBeUndefined();
  expect(await found(`At first {"findings": []}, but then {"findings": [${one},`)).toBeUndefined();
  expect(await found('Say {"findings": []}\n```json\n{"findings": [\n```')).toBeUndefined();
  const list = await readAnswer('The sizes [sic] are [1, 2].', { schema: { type: 'array' } }, root);
  expect(list).toEqual({ outputs: { data: [1, 2] }, faults: [] });
});

test("beside findings, a step's schema is that of its data", async () => {
  const schema = { type: 'object', required: ['verdict'] };
  expect(schemaInstruction({ findings: true, schema })).toContain(`"data":${JSON.stringify(schema)}`);
  expect((await read({ findings: [], data: {} }, { schema })).faults).toEqual(['"verdict" is missing']);
  const { root } = workspace({ 'src/a.ts': '' });
  expect(await read({ findings: [usual], data: { verdict: 'no' } }, { schema }, root)).toEqual({
    outputs: { findings: [usual], data: { verdict: 'no' } },
    faults: [],
  });
});
