import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { shell } from '../../src/effects/shell/shell.ts';
import { withoutOriginals } from '../../src/model/originals.ts';
import { identify } from '../../src/system/process-identity.ts';
import { effectContext, emptyRoot } from '../support/effect-context.ts';
import { isAlive } from '../support/liveness.ts';

const run = (command, options = {}, context = effectContext(emptyRoot())) =>
  shell.run({ type: 'shell', command: [command].flat(), ...options }, context);

test('outputs lose their trailing newlines and nothing else', async () => {
  expect(withoutOriginals(await run(`printf '\\n a \\r\\n\\n'; echo ' b' >&2`))).toEqual({
    stdout: '\n a ',
    stderr: ' b',
    exitCode: 0,
  });
});

test('a character split between two writes stays whole', async () => {
  const context = effectContext(emptyRoot());
  expect((await run(`printf '\\346\\227'; sleep 0.1; printf '\\245'`, {}, context)).stdout).toBe('日');
  expect(context.log).toBe('日');
});

test('cwd counts from the workspace, and env adds to the environment', async () => {
  const root = emptyRoot();
  mkdirSync(join(root, 'sub'));
  const { stdout } = await run('pwd; echo "$A$HOME"', { cwd: 'sub', env: { A: '$x ' } }, effectContext(root));
  expect(stdout).toBe(`${root}/sub\n$x ${process.env.HOME}`);
});

test('a failure has the exit code and the end of stderr, unless failOnError is off', async () => {
  const command = 'seq 5000 >&2; echo out; exit 3';
  await expect(run(command)).rejects.toMatchObject({
    message: expect.stringMatching(/exit code 3:\n4981\n.*\n5000$/s),
    output: { stdout: 'out', exitCode: 3 },
  });
  expect(await run(command, { failOnError: false })).toMatchObject({ exitCode: 3 });
  await expect(run('kill -9 $$')).rejects.toMatchObject({
    message: expect.stringContaining('SIGKILL'),
    output: { exitCode: 137 },
  });
});

test('safe starts a program with no shell', async () => {
  expect((await run('printf', { safe: true, args: ['<%s>', '$HOME; *', ''] })).stdout).toBe('<$HOME; *><>');
});

test('the shell can be chosen', async () => {
  expect((await run('echo $0', {}, effectContext(emptyRoot(), { shell: 'bash' }))).stdout).toMatch(/\/bash$/);
});

test.each([
  ['true', { cwd: 'nope' }, 'there is no folder'],
  ['true', { cwd: '/etc/passwd' }, 'there is no folder'],
  ['true', { args: ['a'] }, '"safe: true"'],
  ['true', { env: { A: '\0' } }, 'NUL'],
  ['no-such-program', { safe: true }, 'was not found'],
  ['echo a', { safe: true }, 'arguments go in "args"'],
  ['/etc/passwd', { safe: true }, 'chmod'],
])('%j with %j is explained', (command, options, message) => expect(run(command, options)).rejects.toThrow(message));

test('2 MB pass through stdin, and as an argument point to stdin', async () => {
  const stdin = 'é\0'.repeat(700_000);
  expect((await run('sha256sum', { stdin })).stdout).toContain(createHash('sha256').update(stdin).digest('hex'));
  expect((await run('true', { stdin })).exitCode).toBe(0);
  await expect(run(['/bin/echo ', { value: 'a'.repeat(2 ** 21) }])).rejects.toThrow('"stdin:"');
});

test('with no stdin a command reads end of file', async () => expect((await run('cat; echo end')).stdout).toBe('end'));

test('the standard streams can be opened by name', async () => {
  const command = 'cat /dev/stdin | tee /dev/stderr; echo b > /dev/stdout; wait; exit 4';
  const output = await run(command, { stdin: 'a\n', failOnError: false });
  expect(withoutOriginals(output)).toEqual({ stdout: 'a\nb', stderr: 'a', exitCode: 4 });
});

test('a process left in the background neither holds the step nor dies of its end', async () => {
  const root = emptyRoot();
  const background = 'while [ ! -e go ] && [ -d "$PWD" ]; do sleep 0.05; done; echo late; touch lived';
  expect((await run(`(${background}) & echo done`, {}, effectContext(root))).stdout).toBe('done');
  writeFileSync(join(root, 'go'), '');
  await expect.poll(() => existsSync(join(root, 'lived'))).toBe(true);
});

describe('ending a step', () => {
  /** Starts a command that prints the ids of `count` processes, a line each. */
  async function begin(command, count = 1) {
    const context = effectContext(emptyRoot());
    const ended = run(command, {}, context).catch((error) => error.message);
    await expect.poll(() => context.log.split('\n').length).toBe(count + 1);
    return { context, ended, processes: context.log.trim().split('\n').map(Number).map(identify) };
  }
  const SLEEPER = `sh -c 'echo $$; exec sleep 100'`;

  test('ends all that it started, however they hide or resist, and nothing else', async () => {
    const other = await begin(SLEEPER);
    const hidden = [
      SLEEPER,
      `(setsid ${SLEEPER} &)`,
      `(env -i ${SLEEPER} &)`,
      `(trap '' TERM; env -i setsid ${SLEEPER})`,
    ];
    const step = await begin(`${hidden.join(' & ')} & wait; touch later`, hidden.length);
    expect(step.processes.every(isAlive)).toBe(true);
    step.context.abort();
    expect(await step.ended).toBe('stopped');
    expect(step.processes.filter(isAlive)).toEqual([]);
    expect(existsSync(join(step.context.host.root, 'later'))).toBe(false);
    expect(other.processes.every(isAlive)).toBe(true);
    other.context.abort();
    await other.ended;
  });

  test('lets it clean up first', async () => {
    const step = await begin(`trap 'touch cleaned; exit' TERM; ${SLEEPER} & wait`);
    step.context.abort();
    await step.ended;
    expect(existsSync(join(step.context.host.root, 'cleaned'))).toBe(true);
  });

  test.each([
    ['by its note', `exec env -i ${SLEEPER}`, true],
    ['that was never noted', SLEEPER, false],
  ])('recovery ends a leftover %s', async (_, command, noted) => {
    const { context, ended, processes } = await begin(command);
    await shell.recover({}, noted ? context.handle : {}, context);
    expect(processes.filter(isAlive)).toEqual([]);
    expect(await ended).toMatch(/SIGTERM|143/);
  });

  test('recovery spares another process that has the noted id', async () => {
    const { context, ended, processes } = await begin(SLEEPER);
    const { leader } = context.handle;
    for (const earlier of [{ started: leader.started - 1 }, { boot: 'earlier' }])
      await shell.recover({}, { leader: { ...leader, ...earlier } }, effectContext(context.host.root));
    expect(processes.every(isAlive)).toBe(true);
    context.abort();
    await ended;
  });

  test('a process that nobody has reaped is not alive', async () => {
    const { context, ended, processes } = await begin('sleep 0.2 & echo $!; exec sleep 100');
    await expect.poll(() => isAlive(processes[0])).toBe(false);
    expect(existsSync(`/proc/${processes[0].pid}`)).toBe(true);
    context.abort();
    await ended;
  });
});
