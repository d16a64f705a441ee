import { execFileSync } from 'node:child_process';
import { appendFileSync, rmSync } from 'node:fs';
import { afterAll, expect, test } from 'vitest';
import { starters } from '../../src/builtin/starters/starters.ts';
import { commitAll } from '../support/git.ts';
import { call } from '../support/model.ts';
import { offlineOpenCode } from '../support/opencode.ts';
import { workspace } from '../support/workspace.ts';

const opencode = await offlineOpenCode();
afterAll(() => opencode.close());
const { model } = opencode;
const FILES = ['src/a.js', 'src/deep/б b.js', 'src/mine.js', 'src/notes.md'];
const ws = workspace(Object.fromEntries(FILES.map((file) => [file, 'old\n'])), opencode.env, afterAll);
const git = commitAll(ws);
const textOf = (id) => starters.find((starter) => starter.id === id).text;

test('a migration lands once it is approved, and uncommitted edits stay as they are', async () => {
  for (const file of FILES.slice(0, 2))
    model.on(`Change ${file},`, call('bash', { command: `echo new > '${file}'`, description: 'Write' }), 'Done.');
  ws.write('src/mine.js', 'my edit\n');
  const app = await ws.app();
  const runId = await ws.start(textOf('migrate'), { change: 'Make it new', files: 'src/**/*.js' });
  expect(JSON.stringify(await app.settled(runId))).toContain(
    'Agents changed 2 of 2 files. Left out for your uncommitted edits: src/mine.js.',
  );
  expect(model.requests('Change src/a.js')[0].prompt).toContain('Make it new');
  expect(ws.read('src/a.js')).toBe('old\n');

  // An edit that is made meanwhile holds up only its own file, until it is out of the way.
  ws.write('src/a.js', 'late edit\n');
  await app.resume(runId);
  expect(await app.settled(runId)).toMatchObject({ status: 'failed' });
  expect(FILES.map(ws.read)).toEqual(['late edit\n', 'new\n', 'my edit\n', 'old\n']);
  expect((await app.log(runId, 'main/merge', 0)).text).toMatch(/^Merged .* \(src\/deep\/б b.js\)$/m);
  git('checkout', '--quiet', 'src/a.js');
  const asked = model.requests().length;
  expect(await app.settled(await app.rerun(runId, { source: 'test' }))).toMatchObject({ status: 'completed' });
  expect(model.requests()).toHaveLength(asked);
  expect(FILES.map(ws.read)).toEqual(['new\n', 'new\n', 'my edit\n', 'old\n']);
  expect(git('log', '--format=%s')).toBe('Make it new\nMake it new\nStart\n');
  expect(git('branch', '--list', 'baton-agent/*')).toBe('');
});

test.for([
  ['lib', 'No file that git tracks matches lib.'],
  ['src/mine.js', 'Commit them first.'],
])('a migration of %s says why it has nothing to do', async ([files, why]) => {
  ws.write('src/mine.js', 'my edit\n');
  expect(JSON.stringify(await ws.run(textOf('migrate'), { change: 'x', files }))).toContain(why);
});

test('the morning audit covers all since the last one that worked, and asks no agent when that is nothing', async () => {
  const audit = () => ws.run(textOf('morning-audit'));
  const failing = textOf('morning-audit').replace('findings: true', 'timeout: 1');
  const asked = () =>
    model
      .requests('these commits changed')
      .at(-1)
      .prompt.match(/(?<=^A\t).*/gm);
  function commitLongAgo(file) {
    git('add', ws.write(file, ''));
    const env = { ...ws.env, GIT_COMMITTER_DATE: '2020-01-01T00:00:00Z' };
    execFileSync('git', ['commit', '--quiet', '--message', 'Work'], { cwd: ws.root, env });
  }
  const findings = [{ file: 'src/a.js', line: 1, severity: 'error', message: 'It is wrong.' }];
  model.on('these commits changed', JSON.stringify({ findings }));

  // With no record, an audit goes back one day.
  expect((await ws.run(failing)).steps.commits.output.stdout).toContain('src/notes.md');
  rmSync(ws.path('.git/baton-audits'), { recursive: true });
  commitLongAgo('old.js');
  expect(await audit()).toMatchObject({ status: 'completed', cost: 0 });
  commitLongAgo('friday.js');
  expect(await ws.run(failing)).toMatchObject({ status: 'failed' });
  commitLongAgo('sunday.js');
  // Git drops a commit that was audited and then rebased away.
  appendFileSync(ws.path('.git/baton-audits/test.txt'), `${'1'.repeat(40)}\n`);
  const state = () => [git('status', '--short', 'src', '*.js'), git('for-each-ref')];
  const before = state();
  expect(await audit()).toMatchObject({ status: 'completed', result: { findings } });
  expect(asked()).toEqual(['sunday.js', 'friday.js']);
  expect(await audit()).toMatchObject({ status: 'completed', cost: 0 });
  expect(state()).toEqual(before);
});
