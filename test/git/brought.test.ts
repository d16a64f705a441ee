import { execSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { sh } from '../support/steps.ts';
import { plainRepository, put } from './repository.ts';

vi.setConfig({ testTimeout: 120_000 });

function withPrivateFiles() {
  const repo = plainRepository({ 'a.txt': 'one\n', '.gitignore': 'out\n.env\n', '.worktreeinclude': '.env\n' });
  put(repo.root, { 'opencode.json': '{}', 'AGENTS.md': 'Private.', '.env': 'KEY=private\n', '../ignore': '*.swp' });
  repo.git('config', 'core.excludesFile', repo.path('../ignore'));
  repo.git('config', 'user.name', 'Ann');
  repo.git('config', 'user.email', 'ann@example.com');
  const agent = (command) => repo.edit((cwd) => execSync(command, { cwd, env: repo.env, stdio: 'pipe' }));
  return { ...repo, agent };
}

test.for([
  ['echo dist > .gitignore; touch a.swp; git add -A; git commit -m Tidy', 'dist'],
  ['sort -u -o .gitignore .gitignore; git add -f .env AGENTS.md', '.env\nout'],
  ['echo dist >> .gitignore; git commit -am Ignore', 'out\n.env\ndist'],
  ['git merge up', 'merged'],
])('.gitignore is the agent’s own, and nothing private is committed: %s', async ([command, ignores]) => {
  const repo = withPrivateFiles();
  repo.git('switch', '-qc', 'up');
  repo.write('.gitignore', 'merged\n');
  repo.git('commit', '-qam', 'Up');
  repo.git('switch', '-q', 'main');
  const status = repo.status();
  const { files, branch } = await repo.agent(command);
  expect([files, repo.git('show', `${branch}:.gitignore`), repo.status()]).toEqual([['.gitignore'], ignores, status]);
});

test.for(['.env', 'AGENTS.md'])(
  'a commit that was forced to take %s fails the step until it is undone',
  async (file) => {
    const repo = withPrivateFiles();
    const context = repo.context();
    const force = (cwd) => execSync(`touch new; git add -f new ${file}; git commit -m All`, { cwd, env: repo.env });
    const { message, output } = await repo.edit(force, context).catch((error) => error);
    expect(message).toContain(`has ${file}, which came from your checkout`);
    expect((await repo.run([{ id: 'land', type: 'merge', branches: output.branch }])).error).toContain(`has ${file}`);
    repo.gitIn(output.worktreeDir, .../"git (reset \w+)"/.exec(message)[1].split(' '));
    expect((await repo.edit({}, context)).files).toEqual(['new']);
  },
);

test('a copied file that .gitignore comes to name with "!" is not shown, and the log says that it is removed', async () => {
  const repo = withPrivateFiles();
  const steps = [sh('work', 'echo "!.env" > .gitignore'), { id: 'gate', type: 'suspend' }];
  const [app, { runId }] = [await repo.app(), await repo.run({ worktree: true, steps })];
  expect((await app.changes(runId)).sets[0].files.map(({ after }) => after.path)).toEqual(['.gitignore']);
  await app.resume(runId);
  await app.settled(runId);
  expect((await app.log(runId, 'worktree/commit', 0)).text).toMatch(/Removed.*\.env/);
});

test('a copied link stays usable and out of diffs and commits, and the config is left as it was', async () => {
  const repo = withPrivateFiles();
  put(repo.root, { 'out/key': 'linked\n' });
  symlinkSync('out/key', repo.path('key.swp'));
  const config = repo.read('.git/config');
  const app = await repo.app();
  const { runId, result } = await repo.run({
    worktree: { copy: ['.env', 'key.swp'] },
    steps: [sh('work', 'echo dist > .gitignore; git add -A; git commit -qm Tidy; cat .env key.swp')],
  });
  expect(result.stdout).toBe('KEY=private\nlinked');
  expect((await app.changes(runId)).sets[0].files.map(({ after }) => after.path)).toEqual(['.gitignore']);
  await app.discard(runId, { force: true });
  expect(repo.read('.git/config')).toBe(config);
});
