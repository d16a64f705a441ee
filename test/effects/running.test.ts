import { createHash } from 'node:crypto';
import { statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { identify } from '../../src/system/process-identity.ts';
import { isAlive } from '../support/liveness.ts';
import { workspace } from '../support/workspace.ts';

const sh = (id, command, options = {}) => ({ id, type: 'shell', command, ...options });
const file = (id, action, path, options = {}) => ({ id, type: 'file', action, path, ...options });

test.each([`it's "$(touch x)" ; *`, 'two\nlines'])('%j is one word, bare and in quotes', async (v) => {
  const space = workspace();
  const { steps } = await space.run([sh('a', `printf '<%s>' {{inputs.v}} '{{inputs.v}}' "{{inputs.v}}"`)], { v });
  expect(steps.a.output.stdout).toBe(`<${v}>`.repeat(3));
  expect(space.exists('x')).toBe(false);
});

test('a list gives a word for each item, and raw gives shell text', async () => {
  const inputs = { list: ['a b', 'c'], rest: '| tr a-z A-Z' };
  const { steps } = await workspace().run([sh('a', `printf '<%s>' {{inputs.list}} {{raw(inputs.rest)}}`)], inputs);
  expect(steps.a.output.stdout).toBe('<A B><C>');
});

test('a value that a shell would parse again is refused before the run', async () => {
  const space = workspace();
  await expect(space.start([sh('a', `sh -c 'echo {{inputs.v}}'`)], { v: 'a' })).rejects.toThrow('"$1"');
});

test('a placeholder that a step prints stays text', async () => {
  const space = workspace({ text: '{{env.HOME}}' });
  const { steps } = await space.run([sh('a', 'cat text'), sh('b', 'echo {{steps.a.stdout}}')]);
  expect(steps.b.output.stdout).toBe('{{env.HOME}}');
});

test('a command that reads a skipped step fails, naming the path, and nothing runs', async () => {
  const space = workspace();
  const skipped = sh('a', 'echo a', { condition: '{{inputs.go}}' });
  const { steps } = await space.run([skipped, sh('b', 'touch ran {{steps.a.stdout}}')], { go: false });
  expect(JSON.stringify(steps.b.error)).toContain('steps.a.stdout');
  expect(space.exists('ran')).toBe(false);
});

test('the options of shell and file steps take values', async () => {
  const { steps } = await workspace().run(
    [
      file('write', 'write', 'sub/{{inputs.v}}', { content: { v: '{{inputs.v}}' } }),
      file('read', 'read', 'sub/{{inputs.v}}'),
      sh('a', 'ls; echo "$A"; cat', { cwd: 'sub', env: { A: '{{inputs.v}}' }, stdin: '{{inputs.v}}' }),
      sh('b', 'printf', { safe: true, args: ['<%s>', '{{inputs.v}}'] }),
    ],
    { v: 'a $b' },
  );
  expect(JSON.parse(steps.read.output.content)).toEqual({ v: 'a $b' });
  expect([steps.a.output.stdout, steps.b.output.stdout]).toEqual(['a $b\na $b\na $b', '<a $b>']);
});

test('2 MB pass through stdin, and as an argument fail with a pointer to stdin', async () => {
  const text = 'é'.repeat(2 ** 20);
  const { steps } = await workspace({ text }).run([
    file('read', 'read', 'text'),
    sh('sum', 'sha256sum', { stdin: '{{steps.read.content}}' }),
    sh('argument', '/bin/echo {{steps.read.content}}'),
  ]);
  expect(steps.sum.output.stdout).toContain(createHash('sha256').update(text).digest('hex'));
  expect(JSON.stringify(steps.argument.error)).toContain('stdin:');
});

test('an output past the limit stays whole on disk', async () => {
  const { steps } = await workspace().run([sh('a', 'yes | head -c 20000000 | tee big'), file('b', 'read', 'big')]);
  for (const output of [steps.a.output.stdout, steps.b.output.content]) {
    expect(output).toMatchObject({ $oversize: true, bytes: 20_000_000 });
    expect(statSync(output.file).size).toBe(20_000_000);
  }
});

test('cancel ends the grandchildren of its run, and of no other', async () => {
  const space = workspace();
  const app = await space.app();
  const steps = [sh('a', `sh -c 'echo $$ > "$1~"; mv "$1~" "$1"; sleep 100; touch later' _ {{inputs.name}} & wait`)];
  const runId = await space.start(steps, { name: 'one' });
  await space.start(steps, { name: 'other' });
  await expect.poll(() => space.exists('one') && space.exists('other')).toBe(true);
  const processes = ['one', 'other'].map((name) => identify(Number(space.read(name))));
  await app.cancel(runId);
  expect((await app.settled(runId)).status).toBe('cancelled');
  expect([...processes.map(isAlive), space.exists('later')]).toEqual([false, true, false]);
});

test('a timeout ends the grandchildren too', async () => {
  const space = workspace();
  const { status } = await space.run([sh('a', '(sleep 100; touch later) & echo $! > pid; wait', { timeout: 2000 })]);
  expect(status).toBe('failed');
  expect([isAlive(identify(Number(space.read('pid')))), space.exists('later')]).toEqual([false, false]);
});
