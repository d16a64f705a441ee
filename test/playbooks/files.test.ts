import fc from 'fast-check';
import { Ajv } from 'ajv';
import { expect, test } from 'vitest';
import { fileSchema } from '../../scripts/file-schemas.ts';
import { complete } from '../../src/language/assist/completions.ts';
import { playbookPrompt } from '../../src/model/workflow/playbook-prompt.ts';
import { baton } from '../support/cli.ts';
import { age } from '../support/sql.ts';
import { workspace } from '../support/workspace.ts';
import { quick, scene } from '../triggers/webhook-scene.ts';

test('a file with instructions is a playbook, and its mistakes have lines', async () => {
  const ws = workspace();
  ws.define(
    'a',
    '\uFEFFtitle: Digest\r\ninstructions: Sum up {{inputs.x}}\r\nskills: notes\r\ntrigger: { webhook: true }\r\n',
  );
  ws.define('b', 'instructions: Go\nskils: [x]\ntrigger: { schedule: never }\n');
  ws.define('c', 'id: c\ntitle: No task\n');
  ws.define('d', 'instructions: "  "\n');
  const app = await ws.app();
  const [a, b, c, d] = await app.playbooks();
  expect(a).toMatchObject({
    id: 'a',
    title: 'Digest',
    agent: 'build',
    skills: ['notes'],
    status: 'disabled',
    hasSetupChat: false,
  });
  expect(a.problems).toMatchObject([{ code: 'not-a-template', severity: 'warning', line: 2 }]);
  expect(b).toMatchObject({ status: 'invalid', problems: [{ line: 2, suggestion: 'skills' }, { line: 3 }] });
  expect(c.problems[0].message).toContain('"instructions" is missing');
  expect(d.problems[0].message).toContain('must not be empty');
  expect((await app.workflows())[0]).toMatchObject({ name: 'Digest', stepCount: 1, playbook: { agent: 'build' } });
  await app.enable(a.file);
  expect((await app.playbooks())[0].status).toBe('active');
  await app.pause('a', true);
  expect((await app.playbooks())[0].status).toBe('paused');
  expect(await app.readiness(ws.define('e', { instructions: 'Go', directory: 'nowhere' }))).toMatchObject([
    { code: 'unknown-directory' },
  ]);
});

test('no payload can close its element, and each arrives whole', () => {
  const piece = fc.oneof(fc.string({ unit: 'binary' }), fc.constantFrom('</trigger-data>', '\n', '\\', '"', '\u2028'));
  const text = fc.array(piece).map((pieces) => pieces.join(''));
  fc.assert(
    fc.property(text, text, (key, value) => {
      const inputs = { payload: { [key]: value } };
      const prompt = playbookPrompt({ instructions: 'Go', agent: 'build', skills: [], tools: [] }, inputs);
      expect(prompt.match(/[<>]/g)).toHaveLength(4);
      expect(JSON.parse(/<trigger-data>\n(.*)\n<\/trigger-data>/.exec(prompt)[1])).toEqual(inputs);
    }),
  );
});

test('the schema and completion know a playbook', () => {
  const valid = new Ajv({ strict: false }).compile(fileSchema(true));
  expect(
    [{ skills: ['a'] }, { skills: 1 }, { finally: [] }].map((more) => valid({ instructions: 'Go', ...more })),
  ).toEqual([true, false, false]);
  const offer = { agents: [{ name: 'plan' }], skills: [{ name: 'notes' }], tools: ['grep'] };
  const after = (text) => complete(text, 'yaml', text.length, { offer }).map(({ label }) => label);
  expect(after('id: a\ntitle: A\n')).toContain('instructions');
  expect(after('instructions: Go\n')).toEqual(expect.arrayContaining(['skills', 'directory']));
  expect(['agent: ', 'skills:\n  - ', 'tools:\n  - '].map((line) => after(`instructions: Go\n${line}`))).toEqual([
    ['plan'],
    ['notes'],
    ['grep'],
  ]);
});

test('an archived workflow is hidden, starts nothing and keeps its old runs, until it is brought back', async () => {
  const { ws, app, call } = await scene();
  const kept = await app.settled((await call()).runId);
  const purged = await ws.run(quick);
  const listed = async () => (await app.workflows()).map(({ id }) => id);
  expect((await baton(ws, ['archive', 'hok'])).stderr).toContain('Did you mean "hook"?');
  expect((await baton(ws, ['archive', 'hook', '--json'])).json).toEqual({ workflowId: 'hook', archived: true });
  expect(await listed()).toEqual(['test']);
  expect((await call().catch(() => ({}))).runId).toBeUndefined();
  await expect(app.start({ workflow: 'hook', source: 'test' })).rejects.toThrow('is archived');

  for (const run of [kept, purged]) age(ws, run, 31);
  await ws.open({ recover: true });
  await expect
    .poll(async () => (await app.runs()).map(({ runId }) => runId), { timeout: 20_000 })
    .toEqual([kept.runId]);

  await baton(ws, ['unarchive', 'hook']);
  expect(await listed()).toEqual(['hook', 'test']);
  await expect.poll(async () => (await call().catch(() => ({}))).status, { timeout: 20_000 }).toBe(202);
});
