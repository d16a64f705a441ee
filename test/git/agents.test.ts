import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, test, vi } from 'vitest';
import { baton } from '../support/cli.ts';
import { mcpServer } from '../support/mcp.ts';
import { call, never } from '../support/model.ts';
import { offlineOpenCode, VERSIONS } from '../support/opencode.ts';
import { workspace } from '../support/workspace.ts';
import { asRepository } from './repository.ts';

vi.setConfig({ testTimeout: 120_000 });
const shell = (command) => call('bash', { command, description: 'Run' });
const ask = (id, prompt, more = {}) => ({ id, type: 'agent', worktree: true, prompt, ...more });

function isRunning(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

describe.each(VERSIONS)('OpenCode %i', async (version) => {
  const opencode = await offlineOpenCode({}, version);
  const { model } = opencode;
  afterAll(() => opencode.close());
  const repo = asRepository(workspace({ 'a.txt': 'one\n', 'opencode.json': '{}\n' }, opencode.env, afterAll));
  repo.write('.opencode/agents/fixer.md', '---\nmode: primary\n---\nYou are the uncommitted fixer.\n');

  test('an uncommitted agent edits in worktrees, and a merge lands the results', async () => {
    model.on('Fix small', call('write', { filePath: 'small.txt', content: 'x\n' }), 'Done.');
    model.on('Fix large', shell('yes $(printf %0999d 0) | head -n 20000 > large.txt'), 'Done.');
    const runStep = ask('fix', 'Fix {{inputs.item}}', { agent: 'fixer' });
    const { steps, error } = await repo.run([
      { id: 'all', type: 'iterator', items: ['small', 'large', 'nothing'], concurrency: 3, runStep },
      { id: 'apart', type: 'shell', command: 'test ! -e small.txt' },
      ask('skip', 'Never', { condition: 'false' }),
      { id: 'land', type: 'merge', branches: ['{{steps.all.results}}', '{{steps.skip}}', '{{steps.skip.branch}}'] },
    ]);
    expect(error).toBeNull();
    expect(steps.all.output.results).toMatchObject([
      { response: 'Done.', changed: true, files: ['small.txt'], insertions: 1, deletions: 0 },
      { insertions: 20_000, diff: { $oversize: true } },
      { changed: false },
    ]);
    expect(model.requests('Fix small')[0].system).toContain('uncommitted fixer');
    expect(steps.land.output.merged).toHaveLength(2);
    expect(repo.git('ls-files', '*.txt').split('\n')).toEqual(['a.txt', 'large.txt', 'small.txt']);
    expect(repo.git('ls-files', '.opencode')).toBe('');
    expect(repo.status()).not.toContain('.txt');
    expect(repo.branches()).toEqual(['main']);
    repo.git('rm', '-q', 'large.txt');
    repo.git('commit', '-qm', 'Shrink');
  });

  test('a session goes on in its worktree, though that was unchanged', async () => {
    model.on('Now do it', shell('echo two >> a.txt'), 'Done.');
    const { steps, error } = await repo.run([
      ask('plan', 'Plan it'),
      ask('act', 'Now do it', { session: '{{steps.plan.sessionId}}' }),
      { id: 'check', type: 'shell', command: 'cat a.txt', cwd: '{{steps.act.worktreeDir}}' },
    ]);
    expect(error).toBeNull();
    expect(steps.act.output).toMatchObject({ sessionId: steps.plan.output.sessionId, files: ['a.txt'] });
    expect([steps.check.output.stdout, repo.read('a.txt')]).toEqual(['one\ntwo', 'one\n']);
  });

  if (version === 1)
    test('OpenCode installs its packages in a worktree only where a script could import them', async () => {
      const logs = join(opencode.env.XDG_DATA_HOME, 'opencode/log');
      // With no network, each install leaves a warning.
      const installs = () =>
        readdirSync(logs).flatMap((name) =>
          [
            ...readFileSync(join(logs, name), 'utf8').matchAll(/install failed.*?worktrees\/\w+\/(bare|scripted)-/g),
          ].map(([, step]) => step),
        );
      model.on('List it', shell('ls -A .opencode > listed.txt'), 'Done.');
      const { output } = (await repo.run([ask('bare', 'List it')])).steps.bare;
      expect(output.files).toEqual(['listed.txt']);
      expect(output.diff).not.toContain('package-lock');
      const script = repo.write('.opencode/lib/shared.ts', '');
      await repo.run([ask('scripted', 'Look')]);
      rmSync(script);
      await vi.waitFor(() => expect(installs()).toEqual(['scripted']), 30_000);
    });

  test('a cancelled agent’s work is kept, and the log says where', async () => {
    model.on('Hang', shell('echo half > half.txt'), { until: never });
    const runId = await repo.start([ask('hang', 'Hang')]);
    await vi.waitUntil(() => model.requests('Hang').length > 1, 60_000);
    const app = await repo.app();
    await app.cancel(runId);
    await app.settled(runId);
    const [, dir] = /kept in (.+), on/.exec((await app.log(runId, 'main/hang', 0)).text);
    expect(readFileSync(join(dir, 'half.txt'), 'utf8')).toBe('half\n');
    expect(existsSync(join(dir, '.opencode/agents/fixer.md'))).toBe(false);
  });

  test('after a crash, the step goes on in the same worktree', async () => {
    model.on('Crash', shell('echo 1 > before.txt'), { until: never }, shell('echo 2 > after.txt'), 'Done.');
    repo.define('crash', [ask('fix', 'Crash')]);
    const killed = baton(repo, ['run', 'crash']);
    await vi.waitUntil(() => model.requests('Crash').length > 1, 60_000);
    killed.child.kill('SIGKILL');
    await killed;
    const app = await repo.app();
    const [{ runId }] = await app.runs({ workflowId: 'crash' });
    await app.resume(runId);
    expect((await app.settled(runId)).steps.fix.output.files).toEqual(['after.txt', 'before.txt']);
  });

  test('the MCP servers of a step’s or a run’s worktree end with its work, and a session goes on with new ones', async () => {
    const noted = join(repo.base, 'servers');
    const command = ['sh', '-c', `echo "$$ $(pwd -P)" >> "${noted}"; exec "$@"`, 'sh', ...mcpServer.command];
    repo.write('opencode.json', JSON.stringify({ mcp: { chat: { ...mcpServer, command } } }));
    const started = () =>
      [...readFileSync(noted, 'utf8').matchAll(/^(\d+) .*\/worktrees\//gm)].map(([, pid]) => Number(pid));
    const allEnded = () => vi.waitFor(() => expect(started().filter(isRunning)).toEqual([]), 30_000);
    model.on('Keep', shell('echo kept > kept.txt'), 'Done.');
    const ofSteps = await repo.run([ask('one', 'Keep'), ask('two', 'Go on', { session: '{{steps.one.sessionId}}' })]);
    expect([ofSteps.error, ofSteps.steps.two.output.changed, started().length]).toEqual([null, true, 2]);
    await allEnded();
    const steps = [ask('one', 'Look', { worktree: false }), { id: 'edit', type: 'shell', command: 'echo > kept.txt' }];
    expect([(await repo.run({ worktree: true, steps })).error, started().length]).toEqual([null, 3]);
    await allEnded();
  });
});
