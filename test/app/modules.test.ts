import { expect, test } from 'vitest';
import { baton } from '../support/cli.ts';
import { workspace } from '../support/workspace.ts';

const DIR = '.opencode/workflows';
const steps = (command) => `steps: [{ id: 'say', type: 'shell', command: ${command} }]`;
const marks = (name) => `import { writeFileSync } from 'node:fs';\nwriteFileSync('${name}.ran', '');\n`;
const said = async (app, workflow) =>
  (await app.settled(await app.start({ workflow, source: 'test' }))).steps.say.output.stdout;

test.each(['ts', 'mts', 'js', 'mjs'])(
  'a .%s definition runs, and follows its imports as they change',
  async (ending) => {
    const types = ending.endsWith('ts') ? `import { type Step } from 'opencode-workflows';\nlet unused: Step;\n` : '';
    const ws = workspace({
      [`${DIR}/a.${ending}`]: `\uFEFF${types}import { word } from './words.${ending}';\r\nexport default async () => ({ ${steps('`echo ${word}`')}, name: undefined });`,
      [`${DIR}/words.${ending}`]: `export const word = 'one';`,
    });
    const app = await ws.open({ namingIsConsent: true });
    expect(await said(app, 'a')).toBe('one');
    ws.write(`${DIR}/words.${ending}`, `export const word = 'two';`);
    expect((await app.definition('a')).steps[0].command).toBe('echo two');
  },
);

test('the command line runs only the files that are named, and remembers no consent', async () => {
  const ws = workspace({
    [`${DIR}/outer.ts`]: `import type { WorkflowDefinition } from 'opencode-workflows';\n${marks('outer')}console.log('noise');
      const flow: WorkflowDefinition = { id: 'ship', steps: [{ id: 'in', type: 'workflow', workflow: 'inner' }] };
      export default flow;`,
    [`${DIR}/inner.mjs`]: `export default { ${steps("'echo deep'")} };`,
    [`${DIR}/other.ts`]: `${marks('other')}export default { steps: [{ id: 'ship', type: 'shell', command: 'true' }] };`,
    [`${DIR}/script.js`]: `${marks('script')}export const meta = { name: 'script' };\nexport default {};`,
    [`${DIR}/helper.ts`]: 'export const unused = 1;',
    [`${DIR}/types.d.ts`]: 'export default interface Shape { steps: 1 }',
  });
  const listed = await baton(ws, ['list', '--json']);
  expect([listed.json.map(({ id }) => id), listed.stderr]).toEqual([
    ['inner', 'other', 'ship', 'script'],
    expect.stringContaining('script.js:'),
  ]);
  expect((await baton(ws, ['validate'])).stdout).toContain('baton validate ship');
  expect((await baton(ws, ['run', `${DIR}/script.js`])).stderr).toContain('exports only "meta"');
  expect(ws.exists('outer.ran')).toBe(false);
  const { json } = await baton(ws, ['run', 'ship', '--json']);
  expect(json.steps.in.output.steps.say.stdout).toBe('deep');
  expect(['outer', 'other', 'script'].map((name) => ws.exists(`${name}.ran`))).toEqual([true, false, false]);
  await expect((await ws.open()).definition('ship')).rejects.toMatchObject({ code: 'not-enabled' });
});

test('on the command line a script runs only the code that is enabled, also through another workflow', async () => {
  const ws = workspace({
    [`${DIR}/code.ts`]: `${marks('code')}export default { ${steps("'echo ran'")} };`,
    [`${DIR}/pick.js`]: `export const meta = { name: 'pick' };\nreturn workflow(args);`,
  });
  ws.define('between', [{ id: 'in', type: 'workflow', workflow: 'code' }]);
  const app = await ws.open({ namingIsConsent: true });
  const run = async (args) => app.settled(await app.start({ workflow: 'pick', inputs: { args }, source: 'cli' }));
  for (const name of ['code', 'between']) {
    const { runId, error } = await run(name);
    expect(error).toContain('"baton enable code"');
    await app.planRerun(runId, { source: 'cli' });
  }
  expect((await baton(ws, ['enable', 'code'], { env: { BATON_AGENT: '1' } })).stderr).toContain('Only a person');
  expect(ws.exists('code.ran')).toBe(false);
  expect((await baton(ws, ['enable', 'code'])).stdout).toBe('Enabled code.\n');
  expect((await run('code')).result.stdout).toBe('ran');
});

test('in the editor a consent outlasts saves and windows, but no change from outside', async () => {
  const text = (word) =>
    `${marks(word)}import tail from './tail';\nexport default { ${steps(`'echo ${word}' + tail`)} };`;
  const ws = workspace({ [`${DIR}/tail.ts`]: `export default '1';` });
  const file = ws.write(`${DIR}/a.ts`, text('one'));
  const app = await ws.open();
  const states = async (of = app) => (await of.workflows()).map(({ id, module }) => `${id} ${module}`);
  expect(await states()).toEqual(['a disabled']);
  await expect(said(app, 'a')).rejects.toMatchObject({ code: 'not-enabled' });
  expect(ws.exists('one.ran')).toBe(false);

  await app.enable(file);
  await expect.poll(states).toEqual(['a loaded']);
  expect(await states(await ws.open({ trusted: false }))).toEqual(['a disabled']);
  expect(await states(await ws.open({ env: { BATON_HOME: ws.path('another user') } }))).toEqual(['a disabled']);
  await app.saved(ws.write(`${DIR}/a.ts`, text('two')), text('one'), text('two'));
  expect(await said(await ws.open(), 'a')).toBe('two1');

  ws.write(`${DIR}/tail.ts`, `export default '2';`);
  expect(await states()).toEqual(['a disabled']);
  await app.enable(file);
  await app.saved(ws.write(`${DIR}/a.ts`, text('four')), text('pulled'), text('four'));
  expect(await states()).toEqual(['a disabled']);
});

test.each([
  ['const a: number = 1;\n\n  throw new Error("no config");\nexport default {};', 3, /no config/],
  ['export default {\n  steps: [,,\n  id: };', 3, /Unexpected token/],
  ['process.exit(7);\nexport default {};', 1, /exited \(code 7\)/],
  ['import "./gone";\nexport default {};', 1, /Cannot find module '.\/gone'/],
  ['export default async () => {};', 1, /must be a workflow/],
  ['const flow = { id: "a", steps: [] };', 1, /no default export/],
  ['export default { steps: [{ id: "a", type: "shel" }] };', 1, /^steps\.0\.type: .*Did you mean "shell"/],
  ['export default { steps: [{ condition: () => false }] };', 1, /"condition" is of the type Function/],
])('%j is a problem on line %i', async (text, line, message) => {
  const ws = workspace();
  const { problems } = await (await ws.open({ namingIsConsent: true })).check(ws.write(`${DIR}/a.ts`, text));
  expect(problems).toMatchObject([{ severity: 'error', line, message: expect.stringMatching(message) }]);
});

test('a definition that spins holds up nothing else, and ends with the app', async () => {
  const ws = workspace();
  const spin = `import fs from 'node:fs';\nfs.writeFileSync('pid', String(process.pid));\nfor (;;);\nexport default {};`;
  const app = await ws.open();
  await app.enable(ws.write(`${DIR}/spin.ts`, spin));
  expect(await app.workflows()).toMatchObject([{ module: 'loading' }]);
  await expect.poll(() => ws.exists('pid') && ws.read('pid')).toBeTruthy();
  ws.define('fine', [{ id: 'say', type: 'shell', command: 'echo fine' }]);
  expect(await said(app, 'fine')).toBe('fine');
  await app.close();
  await expect
    .poll(() => new Promise((done) => done(process.kill(Number(ws.read('pid')), 0))).catch(() => false))
    .toBe(false);
});
