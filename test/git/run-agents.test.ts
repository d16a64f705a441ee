import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, test, vi } from 'vitest';
import { limits } from '../../src/model/limits.ts';
import { STUBBORN } from '../scripts/mcp-servers.ts';
import { baton } from '../support/cli.ts';
import { call } from '../support/model.ts';
import { offlineOpenCode, VERSIONS } from '../support/opencode.ts';
import { sh } from '../support/steps.ts';
import { workspace } from '../support/workspace.ts';
import { asRepository } from './repository.ts';

vi.setConfig({ testTimeout: 120_000 });
const shell = (command) => call('bash', { command, description: 'Run' });
const ask = (id, prompt, more = {}) => ({ id, type: 'agent', prompt, ...more });

describe.each(VERSIONS)('OpenCode %i', async (version) => {
  const opencode = await offlineOpenCode({}, version);
  const { model } = opencode;
  afterAll(() => opencode.close());
  const files = { 'a.txt': 'one\n', 'sub/b.txt': 'two\n', '.gitignore': '*.local\n' };
  const repo = asRepository(workspace(files, opencode.env, afterAll));
  repo.write('.opencode/agents/fixer.md', '---\nmode: primary\n---\nYou are the uncommitted fixer.\n');
  repo.write('.opencode/worktree.yaml', 'setup: pwd > set-up.local\n');
  const onBranch = ({ worktree }) => repo.git('diff', '--name-only', 'main', worktree.branch).split('\n');

  test('agents and tools work on the run’s branch, and a step’s worktree starts from it and lands on it', async () => {
    model.on('Implement', shell('echo fixed > b.txt'), 'Done.');
    model.on('Review', JSON.stringify({ findings: [{ file: 'b.txt', line: 1, severity: 'info', message: 'Fine' }] }));
    model.on(
      'Polish',
      shell('cat b.txt > copy.txt; test "$(cat ../set-up.local)/sub" = "$PWD" || rm copy.txt'),
      'Done.',
    );
    const run = await repo.run({
      worktree: true,
      steps: [
        ask('fix', 'Implement', { agent: 'fixer', cwd: 'sub' }),
        sh('own', 'test ! -e .opencode/agents/fixer.md; git status --short'),
        {
          id: 'tool',
          type: 'tool',
          tool: 'bash',
          args: { command: 'cat sub/b.txt; echo $BATON_AGENT_OF', description: 'Read' },
        },
        ask('review', 'Review', { cwd: 'sub', findings: true }),
        ask('polish', 'Polish', { worktree: true, cwd: 'sub' }),
        { id: 'land', type: 'merge', branches: '{{steps.polish.branch}}' },
      ],
    });
    expect(run.error).toBeNull();
    expect(model.requests('Implement')[0].system).toContain('uncommitted fixer');
    expect(run.steps.own.output.stdout).toBe(' M sub/b.txt');
    expect(run.steps.tool.output.result).toContain(`fixed\n${process.pid}`);
    expect(run.steps.review.output.findings).toMatchObject([{ file: 'sub/b.txt' }]);
    expect(onBranch(run)).toEqual(['sub/b.txt', 'sub/copy.txt']);
    const changedBy = async (step) =>
      (await (await repo.app()).stepChanges(run.runId, step)).sets.flatMap(({ files }) =>
        files.map(({ after }) => after.path),
      );
    expect(await Promise.all(['fix', 'tool', 'polish', 'land'].map(changedBy))).toEqual([
      ['sub/b.txt'],
      [],
      ['sub/copy.txt'],
      ['sub/copy.txt'],
    ]);
    expect(repo.git('show', `${run.worktree.branch}:sub/copy.txt`)).toBe('fixed');
    expect([repo.read('sub/b.txt'), repo.exists('sub/copy.txt')]).toEqual(['two\n', false]);
  });

  test.each([true, false])('agents use the artifacts unasked, with worktree: %s', async (worktree) => {
    const runId = await repo.start({
      worktree,
      steps: [
        sh('where', 'echo {{run.artifacts}}'),
        { id: 'gate', type: 'suspend' },
        ask('plan', `Plan ${worktree}`, { agent: 'fixer' }),
        ask('read', `Read ${worktree}`),
      ],
    });
    const app = await repo.app();
    const plan = join((await app.settled(runId)).steps.where.output.stdout, 'plans/plan.md');
    model.on(`Plan ${worktree}`, call('write', { filePath: plan, content: 'The grand plan' }), 'Done.');
    model.on(
      `Read ${worktree}`,
      call('read', { filePath: plan }),
      call('write', { filePath: plan, content: 'x' }),
      'Done.',
    );
    await app.resume(runId);
    await vi.waitUntil(async () => {
      const { status, questions } = await app.run(runId);
      expect(questions.filter(({ kind }) => kind !== 'approval')).toEqual([]);
      return status === 'completed';
    }, 60_000);
    expect(JSON.stringify(model.requests(`Read ${worktree}`).at(-1))).toContain('The grand plan');
    expect(readFileSync(plan, 'utf8')).toBe('The grand plan');
    expect((await app.artifacts(runId)).files).toMatchObject([{ path: 'plans/plan.md', file: plan }]);
  });

  test('an agent reads an oversize output unasked, although that lies outside its folder', async () => {
    const big = sh('big', `{ echo The first line; yes; } | head -c ${limits.outputBytes + 1}`);
    const runId = await repo.start({
      worktree: true,
      steps: [big, { id: 'gate', type: 'suspend' }, ask('read', 'Read the big one')],
    });
    const app = await repo.app();
    const { file } = (await app.settled(runId)).steps.big.output.stdout;
    model.on('Read the big one', call('read', { filePath: file, limit: 1 }), 'Done.');
    await app.resume(runId);
    expect(await app.settled(runId)).toMatchObject({ status: 'completed', questions: [] });
    expect(JSON.stringify(model.requests('Read the big one').at(-1))).toContain('The first line');
  });

  if (version !== VERSIONS[0]) return;

  test('the last agent that wrote mends what a hook refuses at the end', async () => {
    model.on('Be sloppy', shell('echo FIXME > c.txt'), 'Done.');
    model.on(
      'c.txt:1:FIXME',
      shell('echo fine > c.txt'),
      'Mended.\n<commit-message>feat: add a fine file</commit-message>',
    );
    const run = await repo.run({
      worktree: true,
      steps: [ask('fix', 'Be sloppy', { agent: 'fixer' }), ask('look', 'Look')],
    });
    expect(run).toMatchObject({ status: 'completed', result: { response: 'ok' } });
    expect(model.requests('c.txt:1:FIXME')[0].prompts).toHaveLength(2);
    expect(repo.git('show', '--format=%s', run.worktree.branch)).toMatch(/^feat: add a fine file\n[^]*\+fine$/);
  });

  test('no session or `cwd` takes a writing agent out of the worktree', async () => {
    const { result } = await repo.run([ask('plan', 'Think')]);
    const errorOf = async (more) =>
      (await repo.run({ worktree: true, steps: [ask('act', 'Stray', { agent: 'fixer', ...more })] })).error;
    expect(await errorOf({ session: `{{ '${result.sessionId}' }}` })).toContain(`cannot write in ${repo.root}`);
    expect(await errorOf({ cwd: repo.path('sub') })).toContain('cannot write in');
    expect(await errorOf({ cwd: '..', worktree: true })).toContain("leads out of the step's worktree");
    expect(await errorOf({ cwd: 'missing' })).toContain('no such folder');
    expect(model.requests('Stray')).toEqual([]);
  });

  test('a loop works in its `cwd` in the worktree, and its verifier sees what changed there', async () => {
    model.on('Work in the loop', shell('echo looped > loop.txt'), 'Done.');
    model.on('Judge the loop', JSON.stringify({ verdict: 'STOP', gaps: [] }));
    const phases = [
      { id: 'work', prompt: 'Work in the loop, with {{run.artifacts}}' },
      { id: 'verify-goal', prompt: 'Judge the loop' },
    ];
    repo.define('apart', { phases });
    const loop = { id: 'loop', type: 'loop', loop: 'apart', goal: 'A file', cwd: 'sub', check: 'test -f loop.txt' };
    const run = await repo.run({ worktree: true, steps: [loop] });
    expect(run.result).toMatchObject({ verified: true, rounds: 1 });
    expect(model.requests('Work in the loop')[0].prompt).toContain(join('artifacts', run.runId));
    expect(model.requests('Judge the loop')[0].prompt).toContain('+looped');
    expect([onBranch(run), repo.exists('sub/loop.txt')]).toEqual([['sub/loop.txt'], false]);
  });

  test('a script’s agents and MCP servers work in the worktree', async () => {
    repo.write(
      'opencode.json',
      JSON.stringify({ mcp: { own: { type: 'local', command: [process.execPath, '-e', STUBBORN] } } }),
    );
    model.on('Scripted', shell('echo scripted > script.txt'), 'Done.');
    const script = `export const meta = { name: 'job', description: 'A job' };
      await agent('Scripted', { write: true }).then(merge);
      return mcp.call('own', 'about', {});`;
    const workflow = repo.write('.opencode/workflows/job.js', script);
    const app = await repo.app();
    const run = await app.settled(await app.start({ workflow, source: 'test', worktree: true }));
    expect(run.error).toBeNull();
    expect([run.result.cwd, onBranch(run)]).toEqual([run.worktree.dir, ['script.txt']]);
    expect(() => process.kill(run.result.pid, 0)).toThrow();
    repo.git('clean', '-qf', 'opencode.json');
  });

  test('runs whose agents write in one folder take turns, across processes and off the clock', async () => {
    let release;
    const until = new Promise((resolve) => (release = resolve));
    model.on('Hold', { until, text: 'Done.' });
    const writer = (id, prompt, more) => ask(id, prompt, { agent: 'fixer', after: [], ...more });
    repo.define('holder', [writer('one', 'Hold one'), writer('two', 'Hold two')]);
    const holder = baton(repo, ['run', 'holder']);
    await vi.waitUntil(() => model.requests('Hold').length === 2, 60_000);
    const app = await repo.app();
    const [{ runId: holding }] = await app.runs({ workflowId: 'holder' });
    const waiting = await repo.start([writer('wait', 'Follow', { cwd: 'sub' })]);
    const hurried = await repo.start([writer('wait', 'Hurry', { timeout: 50 })]);
    for (const runId of [waiting, hurried])
      await vi.waitUntil(async () => (await app.step(runId, 'wait'))?.held?.runId === holding, 60_000);
    expect((await app.log(waiting, 'main/wait', 0)).text).toContain(`Waiting for run ${holding.slice(0, 8)}`);
    expect((await repo.run([ask('read', 'Only read')])).status).toBe('completed');
    expect((await repo.run({ worktree: true, steps: [writer('write', 'Apart')] })).status).toBe('completed');
    expect([model.requests('Follow'), (await app.run(hurried)).status]).toEqual([[], 'running']);
    await app.cancel(hurried);
    release();
    expect([(await holder).code, (await app.settled(waiting)).status]).toEqual([0, 'completed']);
  });
});
