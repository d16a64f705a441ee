import { execFile } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { afterAll, describe, expect, test, vi } from 'vitest';
import { call } from '../support/model.ts';
import { offlineOpenCode, VERSIONS } from '../support/opencode.ts';
import { workspace } from '../support/workspace.ts';
import { asRepository } from './repository.ts';

vi.setConfig({ testTimeout: 180_000 });
const shell = (command) => call('bash', { command, description: 'Run' });
const write = (filePath, content) => call('write', { filePath, content });
const ask = (prompt, more = {}) => ({ id: 'fix', type: 'agent', worktree: true, prompt, ...more });
const signed = (answer, message) => `${answer}\n<commit-message>${message}</commit-message>`;

describe.each(VERSIONS)('OpenCode %i', async (version) => {
  // With this, OpenCode itself would ask about no folder.
  const opencode = await offlineOpenCode({ permission: { external_directory: 'allow' } }, version);
  const { model } = opencode;
  afterAll(() => opencode.close());
  const repo = asRepository(workspace({ 'a.txt': 'one\n' }, opencode.env, afterAll));
  const subjects = (branch) => repo.git('log', '--format=%s', `main..${branch}`);

  test('the agent writes the message in the same turn, and mends what the hooks refuse', async () => {
    const answer = `${signed('Added.', 'Add it')}\n\`\`\`json\n{"n": 1}\n\`\`\``;
    model.on('Add a note', write('note.txt', 'FIXME\n'), answer);
    model.on('no FIXME may be', write('note.txt', 'fine\n'), 'Mended.');
    model.on('type-empty', signed('Reworded.', 'feat: add a note'));
    const { steps, error } = await repo.run([ask('Add a note', { schema: { type: 'object' } })]);
    expect(error).toBeNull();
    const { output } = steps.fix;
    expect(output).toMatchObject({ response: 'Added.\n```json\n{"n": 1}\n```', data: { n: 1 }, tokens: 550 });
    expect(output).not.toHaveProperty('commitMessage');
    expect([subjects(output.branch), output.diff]).toEqual(['feat: add a note', expect.stringContaining('+fine')]);
    expect(model.requests('Add a note')[0].system).toContain('- feat(vendor): add the library');
    expect(model.requests('type-empty')[0].prompts[0]).toContain('Add a note');
  });

  test('an agent and its subagents are kept out of the user’s checkout, and told where they work', async () => {
    const mine = repo.path('a.txt');
    const tries = [
      write(mine, 'x'),
      call('edit', { filePath: mine, oldString: 'one', newString: 'x' }),
      shell(`echo x >> "${mine}"`),
      shell(`cd ${repo.root.replaceAll(' ', '\\ ')} && echo x >> a.txt`),
      call('bash', { command: 'echo x >> a.txt', workdir: repo.root, description: 'Run' }),
    ];
    const delegate = call('task', { prompt: 'Help out', description: 'Help', subagent_type: 'general' });
    model.on('Stray', ...tries, delegate, shell(`echo x > "${repo.root}-beside"`), write('own.txt', 'x'), 'Done.');
    model.on('Help out', write(mine, 'x'), 'Could not.');
    const { steps, error } = await repo.run([ask('Stray')]);
    expect(error).toBeNull();
    const told = expect.stringContaining(`You work in ${steps.fix.output.worktreeDir}`);
    expect(model.requests('Stray').at(-1).results.slice(0, tries.length)).toEqual(tries.map(() => told));
    expect(model.requests('Help out').at(-1).results).toEqual([told]);
    expect([repo.status(), steps.fix.output.files, existsSync(`${repo.root}-beside`)]).toEqual(['', ['own.txt'], true]);
  });

  test('from a git hook, only what works in the user’s folder has the hook’s index', async () => {
    const seen = (name) => `git diff --cached --name-only > "${join(repo.base, name)}"`;
    const commit = 'env | grep -E "GIT_(DIR|INDEX|AUTHOR|CALLER|CONFIG_P)" >> vars.txt || true; git add -A';
    model.on('In the hook', shell(commit), 'Done.');
    model.on('Look at it', shell(seen('agent')), 'Done.');
    repo.define('hook', [
      ask('In the hook'),
      { id: 'there', type: 'shell', cwd: '{{steps.fix.worktreeDir}}', command: `${commit}` },
      {
        id: 'enter',
        type: 'shell',
        command: `cd {{steps.fix.worktreeDir}}; ${commit}; test ! -s vars.txt`,
      },
      { id: 'here', type: 'shell', command: seen('shell') },
      { id: 'look', type: 'agent', agent: 'build', prompt: 'Look at it' },
    ]);
    const cli = fileURLToPath(new URL('../../dist/cli.js', import.meta.url));
    repo.write('.git/own/pre-commit', `#!/bin/sh\ntest -z "$INSIDE" || exit 0\nINSIDE=1 exec node "${cli}" run hook\n`);
    const run = (...args) => promisify(execFile)(args[0], args.slice(1), { cwd: repo.root, env: repo.env });
    await run('chmod', '+x', '.git/own/pre-commit');
    repo.write('a.txt', 'mine\n');
    const settings = ['user.name=Ann', 'user.email=ann@example.com', 'core.hooksPath=.git/own'];
    await run('git', ...settings.flatMap((setting) => ['-c', setting]), 'commit', '-m', 'Mine', 'a.txt');
    expect([repo.git('show', '--format=%s', '--name-only'), repo.status()]).toEqual(['Mine\n\na.txt', '']);
    expect(['shell', 'agent'].map((name) => readFileSync(join(repo.base, name), 'utf8'))).toEqual([
      'a.txt\n',
      'a.txt\n',
    ]);
  });

  // What follows is the same for every back end.
  if (version !== 1) return;

  test('a retry and a rerun take up the answer and the work of an agent whose commit was refused', async () => {
    model.on('Leave a mark', write('mark.txt', 'FIXME\n'), signed('Marked.', 'fix: leave a mark'));
    model.on('no FIXME may be', 'I will not.');
    const mendsBefore = model.requests('no FIXME may be').length;
    const failed = await repo.run([ask('Leave a mark', { retry: { attempts: 2 } })]);
    expect(failed.error).toMatch(/no FIXME may be committed.*kept in/s);
    expect(model.requests('no FIXME may be').length - mendsBefore).toBe(4);
    const { branch, worktreeDir } = failed.steps.fix.output;
    repo.gitIn(worktreeDir, 'mv', 'mark.txt', 'kept.txt');
    repo.write(join('..', worktreeDir.slice(repo.base.length), 'kept.txt'), 'by hand\n');
    const app = await repo.app();
    const { steps, error } = await app.settled(await app.rerun(failed.runId, { source: 'test', inDoubt: 'reuse' }));
    expect(error).toBeNull();
    expect(steps.fix.output).toMatchObject({ response: 'Marked.', branch, files: ['kept.txt'], tokens: 0 });
    expect([subjects(branch), model.requests('Leave a mark').length]).toEqual(['fix: leave a mark', 2]);
  });

  test('"commit" gives the message, and one that is refused is corrected without asking again', async () => {
    model.on('Name it', write('named.txt', 'x'), 'Done.');
    const definition = (commit) => ({ inputs: { n: 'string' }, steps: [ask('Name it', { commit })] });
    const failed = await repo.run(definition('Close {{inputs.n}}'), { n: '7' });
    expect(failed.error).toContain("refused the commit's message");
    repo.define('test', definition('fix: close {{inputs.n}}'));
    const app = await repo.app();
    const { steps } = await app.settled(await app.rerun(failed.runId, { source: 'test' }));
    expect([subjects(steps.fix.output.branch), model.requests('Name it').length]).toEqual(['fix: close 7', 2]);
    expect(model.requests('Name it')[0].system).not.toContain('<commit-message>');
  });

  test('in a run’s worktree, "commit" commits at once, and an agent’s message serves at the end', async () => {
    model.on('First part', write('first.txt', 'x'), 'Done.');
    model.on('Second part', write('second.txt', 'x'), signed('Done.', 'feat: add the second part'));
    const agent = (id, prompt, more) => ({ id, type: 'agent', agent: 'build', prompt, ...more });
    const steps = [agent('a', 'First part', { commit: 'feat: begin' }), agent('b', 'Second part')];
    const report = await repo.run({ worktree: { branch: 'parts' }, steps });
    expect([report.error, report.steps.b.output.response]).toEqual([null, 'Done.']);
    expect(subjects('parts')).toBe('feat: add the second part\nfeat: begin');
  });
});
