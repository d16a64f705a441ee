import { execFileSync } from 'node:child_process';
import {
  cpSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  symlinkSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { inWorktree } from '../../src/effects/worktree/worktree.ts';
import { liveIn, put } from '../support/lived-in.ts';
import { sql } from '../support/sql.ts';
import { workspace } from '../support/workspace.ts';
import { effectContext } from '../support/effect-context.ts';
import { plainRepository as repository } from './repository.ts';

vi.setConfig({ testTimeout: 90_000 });
const read = (...path) => readFileSync(join(...path), 'utf8');
const sh = (cwd, script) => execFileSync('sh', ['-ec', script], { cwd, encoding: 'utf8' }).trim();
/** Every file's text and mode, and every link's target. */
const contents = (dir, folder = '.') =>
  sh(
    dir,
    `find ${folder} -name .git -prune -o -type f -exec cksum {} + -o -type l -print | sort; find ${folder} -name .git -prune -o -type f -perm -100 -print | sort`,
  );

function link(root, links) {
  for (const [name, target] of Object.entries(links)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    symlinkSync(target, join(root, name));
  }
}

function installed(files = {}) {
  const repo = repository({ '.gitignore': 'node_modules/\n', 'package.json': '{}', 'a.txt': 'one\n', ...files });
  put(repo.root, { 'node_modules/a/index.js': 'a', 'node_modules/b/lib/b.js': 'b', 'node_modules/@s/c/c.js': 'c' });
  return repo;
}

const copiesIn = (repo) => sh(repo.env.BATON_HOME, 'find . -name c.js').split('\n').filter(Boolean).length;

test('a monorepo’s packages resolve within the worktree, as npm, Yarn and pnpm link them, and no write reaches the user', async () => {
  const repo = installed({
    'packages/ui/package.json': '{}',
    'packages/ui/index.js': 'module.exports = "committed"',
    'packages/app/package.json': '{}',
    'fixture/package.json': '{}',
    'fixture/node_modules/kept/package.json': '{}',
  });
  repo.git('add', '-f', 'fixture');
  repo.commit();
  const store = 'node_modules/.pnpm/dep@1/node_modules';
  put(repo.base, { 'linked/index.js': 'module.exports = "linked"' });
  put(repo.root, {
    'packages/ui/index.js': 'module.exports = "uncommitted"',
    'fixture/node_modules/kept/package.json': 'edited',
    [`${store}/dep/index.js`]: 'module.exports = require("peer")',
    [`${store}/peer/index.js`]: 'module.exports = "peer"',
    'node_modules/.bin/where': `basedir=$(dirname "$0")\ncd "${repo.root}/node_modules/.pnpm" && pwd -P\n`,
  });
  link(repo.root, {
    'node_modules/ui': '../packages/ui',
    'node_modules/@s/absolute': repo.path('packages/ui'),
    'node_modules/linked': join(repo.base, 'linked'),
    'node_modules/everything': repo.base,
    'node_modules/.bin/linked': '../linked/index.js',
    'packages/app/node_modules/dep': `../../../${store}/dep`,
  });
  const before = contents(repo.root);
  const output = await repo.edit((dir) => {
    const names = `['ui', '@s/absolute', 'dep', 'linked'].map(require).join()`;
    expect(sh(join(dir, 'packages/app'), `"${process.execPath}" -p "${names}"`)).toBe(
      'committed,committed,peer,linked',
    );
    expect(sh(dir, 'sh node_modules/.bin/where')).toBe(join(realpathSync(dir), 'node_modules/.pnpm'));
    expect(read(dir, 'fixture/node_modules/kept/package.json')).toBe('{}');
    sh(dir, 'find -L node_modules packages/app/node_modules -type f | while read -r file; do echo x >> "$file"; done');
  });
  expect(output.files).toEqual(['packages/ui/index.js', 'packages/ui/package.json']);
  expect([contents(repo.root), read(repo.base, 'linked/index.js')]).toEqual([before, 'module.exports = "linked"']);
});

test('a package that is linked from elsewhere brings what is hoisted above it, once, and follows changes to that', async () => {
  const repo = installed();
  const mono = join(repo.base, 'mono');
  const pack = (folder, needs, code) => ({
    [`${folder}/package.json`]: JSON.stringify({ type: 'module', exports: './index.js', ...needs }),
    [`${folder}/index.js`]: code,
  });
  const store = 'node_modules/.pnpm/far@1/node_modules';
  put(mono, {
    ...pack(
      'packages/lib',
      { dependencies: { '@h/up': '*', near: '*', absent: '*' }, peerDependencies: { shared: '*' } },
      `import up from '@h/up'; import near from 'near'; import shared from 'shared';
       export default [up === shared, near, shared.name].join();`,
    ),
    ...pack('packages/lib/node_modules/near', { dependencies: { far: '*' } }, `export { default } from 'far';`),
    ...pack('node_modules/@h/up', { dependencies: { shared: '*' } }, `export { default } from 'shared';`),
    ...pack('node_modules/shared', { dependencies: { '@h/up': '*', lib: '*' } }, `export default { name: 'one' };`),
    ...pack(`${store}/far`, { dependencies: { beside: '*' } }, `export { default } from 'beside';`),
    ...pack(`${store}/beside`, {}, `export default 'beside';`),
    'node_modules/unused/unused.js': '',
  });
  link(mono, { 'node_modules/lib': '../packages/lib', 'node_modules/far': '.pnpm/far@1/node_modules/far' });
  link(repo.root, { 'node_modules/lib': join(mono, 'packages/lib') });
  const load = (dir) => sh(dir, `"${process.execPath}" -e "import('lib').then((lib) => console.log(lib.default))"`);
  await repo.edit((dir) => expect([load(dir), sh(dir, 'find . -name unused.js')]).toEqual(['true,beside,one', '']));
  put(mono, { 'node_modules/shared/index.js': `export default { name: 'two' };` });
  const before = contents(mono);
  await repo.edit((dir) => {
    expect(load(dir)).toBe('true,beside,two');
    sh(dir, 'find node_modules -name index.js | while read -r file; do echo x >> "$file"; done');
  });
  expect(contents(mono)).toBe(before);
});

test('OpenCode’s files that are links are lent as copies, so an edit is the agent’s work and not the user’s loss', async () => {
  const repo = repository({ 'a.txt': 'one\n' });
  const dotfiles = join(repo.base, 'dotfiles');
  put(dotfiles, {
    'opencode.json': '{}',
    'rules.md': 'rules',
    'agents/one.md': 'one',
    'agents/two.md': 'two',
    'commands/go.md': 'go',
    'plugin/index.mjs': `import name from './name.mjs';\nexport default name;`,
    'plugin/name.mjs': `export default 'plugged';`,
  });
  link(dotfiles, { 'agents/again': '.' });
  link(repo.root, { 'AGENTS.md': join(dotfiles, 'rules.md'), '.opencode/commands': join(dotfiles, 'commands') });
  repo.commit();
  link(repo.root, {
    'opencode.json': join(dotfiles, 'opencode.json'),
    '.opencode/agents': join(dotfiles, 'agents'),
    '.opencode/plugins/mine.mjs': join(dotfiles, 'plugin/index.mjs'),
    '.opencode/gone.md': 'nowhere',
  });
  const before = contents(dotfiles);
  expect(await repo.edit({})).toMatchObject({ changed: false });
  const output = await repo.edit((dir) => {
    const load = `import('./.opencode/plugins/mine.mjs').then((plugin) => console.log(plugin.default))`;
    expect(sh(dir, `"${process.execPath}" -e "${load}"`)).toBe('plugged');
    expect(sh(dir, 'cat AGENTS.md opencode.json .opencode/agents/* .opencode/commands/*')).toBe('rules{}onetwogo');
    expect(repo.gitIn(dir, 'status', '-s')).toBe('');
    put(dir, { 'AGENTS.md': 'mine', 'opencode.json': '{"a":1}', '.opencode/agents/one.md': 'mine' });
  });
  expect(output.files).toEqual(['.opencode/agents/one.md', 'AGENTS.md', 'opencode.json']);
  expect(contents(dotfiles)).toBe(before);
});

test('what OpenCode installs in a worktree is not committed, though the checkout has only its .gitignore', async () => {
  const repo = repository();
  const ignores = { '.opencode/.gitignore': 'node_modules\npackage.json\npackage-lock.json\nbun.lock\n.gitignore' };
  put(repo.root, ignores);
  const output = await repo.edit({ ...ignores, '.opencode/package.json': '{}', '.opencode/node_modules/x/x.js': '' });
  expect(output.files).toEqual([]);
});

test('a reused copy has nothing of the last item’s, follows the user’s installs, and keeps what is still right', async () => {
  const repo = installed();
  const inode = (dir) => lstatSync(join(dir, 'node_modules/@s/c/c.js')).ino;
  let first;
  await repo.edit((dir) => void (first = inode(dir)));
  const rounds = [
    ['cp -p a/index.js ../was; printf z > a/index.js; touch -r ../was a/index.js; rm ../was', ':'],
    ['rm -r b; mkdir -p new .cache @t/u; echo > new/x; echo > .cache/x; echo > @t/u/x', ':'],
    ['chmod +x b/lib/b.js; echo > a/more.js', 'mkdir d; echo d > d/d.js; printf B > b/lib/b.js'],
    [`rm -r a; ln -s "${repo.path('node_modules/a')}" a`, 'rm -r d'],
  ];
  for (const [agent, user] of rounds) {
    await repo.edit((dir) => sh(join(dir, 'node_modules'), agent));
    sh(repo.path('node_modules'), user);
    await repo.edit((dir) => {
      expect([contents(dir, 'node_modules'), inode(dir)]).toEqual([contents(repo.root, 'node_modules'), first]);
    });
  }
  await repo.edit((dir) => sh(dir, `rm -r node_modules; ln -s "${repo.path('node_modules')}" .`));
  await repo.edit((dir) => put(dir, { 'node_modules/a/index.js': 'mine' }));
  expect(repo.read('node_modules/a/index.js')).toBe('a');
});

test('branches that wait share as many copies as ran at once, and a later step finds one in any of them', async () => {
  const repo = installed();
  const edits = [];
  for (const pair of ['ab', 'cd', 'ef'])
    edits.push(...(await Promise.all([...pair].map((name) => repo.edit({ [name]: name })))));
  expect(copiesIn(repo)).toBeLessThanOrEqual(2);
  const own = await repo.edit({ g: 'g', 'node_modules/added/index.js': 'added' });
  await repo.edit({ h: 'h' });
  const { steps, error } = await repo.run([
    { id: 'one', type: 'shell', command: 'cat a node_modules/a/index.js', cwd: edits[0].worktreeDir },
    {
      id: 'two',
      type: 'shell',
      command: 'cd "$DIR"; cat b node_modules/a/index.js',
      env: { DIR: edits[1].worktreeDir },
    },
    { id: 'own', type: 'shell', command: 'cat node_modules/added/index.js', cwd: own.worktreeDir },
    { id: 'land', type: 'merge', branches: edits.map(({ branch }) => branch) },
  ]);
  expect(error).toBeNull();
  expect([steps.one, steps.two, steps.own].map(({ output }) => output.stdout)).toEqual(['aa', 'ba', 'added']);
  expect(copiesIn(repo)).toBeLessThanOrEqual(3);
});

test('a step keeps its dependencies while it runs, and spares that grow old or were left half made are removed', async () => {
  const repo = installed();
  const { worktreeDir: cwd } = await repo.edit({ c: 'c' });
  const command = `touch "$BASE/in"; until test -e "$BASE/go"; do sleep 0.05; done; cat node_modules/a/index.js`;
  const running = repo.run([{ id: 'test', type: 'shell', command, cwd, env: { BASE: repo.base } }]);
  await vi.waitUntil(() => existsSync(join(repo.base, 'in')), 30_000);
  await repo.edit(() => put(repo.base, { go: '' }));
  expect([(await running).steps.test.output.stdout, copiesIn(repo)]).toEqual(['a', 2]);

  const pool = join(repo.env.BATON_HOME, 'worktrees/dependencies');
  put(pool, { 'killed.spare/node_modules/x': '', 'old.spare/node_modules/x': '', 'old.spare.dependencies': '{}' });
  sh(pool, 'touch -t 200001010000 old.spare.dependencies');
  await repo.edit({});
  expect(readdirSync(pool).filter((name) => name.endsWith('.spare'))).toHaveLength(1);
});

test('what was brought is never committed, whatever .gitignore says', async () => {
  const include = '\uFEFF# Secrets\r\n.env*\r\n!.env.prod\r\nconfig/\r\nplain.txt\r\n';
  const repo = installed({ '.gitignore': '.env*\nconfig\n', '.worktreeinclude': include, 'package-lock.json': '1' });
  const files = { '.env': 'x', 'web/.env.local': 'x', 'config/a b.json': 'x', '.env.prod': 'x', 'plain.txt': 'x' };
  put(repo.root, { ...files, 'package-lock.json': '2' });
  const context = repo.context();
  const output = await repo.edit((dir) => {
    expect(Object.keys(files).map((file) => existsSync(join(dir, file)))).toEqual([true, true, true, false, false]);
    expect(repo.gitIn(dir, 'status', '-s')).toBe('');
    sh(dir, 'rm -r node_modules; mkdir node_modules; echo > node_modules/again; echo config > .gitignore');
    repo.gitIn(dir, 'add', '-Af');
  }, context);
  expect(output.files).toEqual(['.gitignore']);
  expect(context.log).toMatch(/package-lock\.json differs[^]*Not copied.*plain\.txt/);
});

function livedIn() {
  const repo = liveIn(workspace({ 'a.txt': 'one\n' }));
  const edit = (work, root = repo.root) => {
    const context = Object.assign(effectContext(root), { host: { root, env: repo.env, home: repo.env.BATON_HOME } });
    return inWorktree({ worktree: true }, context, async (dir) => (await work(dir), { response: 'Done.' }));
  };
  return { ...repo, edit };
}

test('Husky’s hooks run with their tools, and submodules are there with no remote, at any depth', async () => {
  const repo = livedIn();
  repo.gitIn(repo.path('vendor/lib'), 'submodule', '-q', 'add', join(repo.base, 'remotes/lib.git'), 'inner');
  repo.gitIn(repo.path('vendor/lib'), 'commit', '-qm', 'Nest');
  repo.commit();
  rmSync(join(repo.base, 'remotes'), { recursive: true });
  await expect(repo.edit((dir) => put(dir, { 'b.txt': 'FIXME\n' }))).rejects.toThrow('lint: no FIXME');
  let seen;
  const output = await repo.edit((dir) => {
    expect([read((seen = dir), 'vendor/lib/inner/lib.txt'), repo.gitIn(dir, 'status', '-s')]).toEqual([
      'library\n',
      '',
    ]);
  });
  expect([output.changed, existsSync(seen), repo.status()]).toEqual([false, false, '']);
});

test('a run that waits goes on after its repository has moved', async () => {
  const repo = livedIn();
  repo.hook('commit-msg', 'true');
  const [first, second] = [
    await repo.edit((dir) => put(dir, { b: 'b' })),
    await repo.edit((dir) => put(dir, { c: 'c' })),
  ];
  const { runId } = await repo.run([
    { id: 'ask', type: 'suspend', message: 'Merge?' },
    {
      id: 'test',
      type: 'shell',
      cwd: first.worktreeDir,
      command: 'git status -s; git -C vendor/lib log --format=%s; ls node_modules/lint',
    },
    { id: 'land', type: 'merge', branches: [first.branch, second.branch] },
  ]);
  await (await repo.app()).close();
  const root = join(repo.base, 'moved');
  renameSync(repo.root, root);
  const app = await repo.open({ root });
  await app.resume(runId);
  expect(await app.settled(runId)).toMatchObject({ status: 'completed' });
  expect((await app.log(runId, 'main/test', 0)).text).toContain('Start\nlint.sh');
  expect([read(root, 'b'), read(root, 'c'), existsSync(second.worktreeDir)]).toEqual(['b', 'c', false]);
});

test('a run that was cut off is taken up unasked in the moved folder, and not in a copy of it', async () => {
  const space = workspace();
  const runId = await space.start([
    { id: 'pause', type: 'wait', durationMs: 500 },
    { id: 'mark', type: 'shell', command: 'touch ran' },
  ]);
  await (await space.app()).close();
  const [copy, moved] = [join(space.base, 'copy'), join(space.base, 'moved')];
  cpSync(space.root, copy, { recursive: true });
  renameSync(space.root, moved);
  const inCopy = await space.open({ root: copy, recover: true });
  await space.open({ root: moved, recover: true });
  await vi.waitUntil(() => existsSync(join(moved, 'ran')), 30_000);
  await inCopy.close();
  expect(
    sql(
      { stored: (name) => join(copy, '.opencode/data', name) },
      `SELECT status FROM baton_runs WHERE id = '${runId}'`,
    ),
  ).toMatchObject([{ status: 'running' }]);
  expect(existsSync(join(copy, 'ran'))).toBe(false);
});
