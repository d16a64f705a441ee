import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { compileGlobs } from '../../src/triggers/file/globs.ts';
import { IgnoredPaths } from '../../src/triggers/file/ignored-paths.ts';
import { watchFiles } from '../../src/triggers/file/watch-files.ts';
import { workspace } from '../support/workspace.ts';
import { all, armed, until } from './file-support.ts';

const git = (ws, line, cwd = ws.root) =>
  execFileSync('git', ['-c', 'user.name=A', '-c', 'user.email=a@example.com', ...line.split(' ')], {
    cwd,
    env: ws.env,
    stdio: 'pipe',
  });

test.for(['../x/*', '/etc/*', 'C:\\x\\*', '~/x', 'a/../../b', ['src/*', '!../b'], ['!a'], []].map((one) => [one]))(
  'the pattern %j is refused',
  async ([pattern]) => {
    const ws = workspace();
    const file = ws.define('w', { trigger: { event: 'file.change', pattern }, steps: [all] });
    expect((await (await ws.app()).check(file)).problems).toMatchObject([{ code: 'bad-trigger' }]);
  },
);

test('only the folders that patterns need are watched, and a lack of watches says what to do', async () => {
  const folders = ['src/a/b', 'src/gen/x', 'src/node_modules/x', 'docs/deep', 'other/x'];
  const ws = workspace(Object.fromEntries(folders.map((folder) => [`${folder}/f`, ''])));
  const failures = [];
  const watcher = await watchFiles({
    root: ws.root,
    globs: compileGlobs(['src/**/*.ts', 'docs/*.md', '!src/gen']),
    ignoredPaths: new IgnoredPaths(ws.root, []),
    failed: (reason) => failures.push(reason),
  });
  const watched = Object.keys(watcher.getWatched()).filter((folder) => folder.startsWith(ws.root));
  watcher.emit('error', Object.assign(new Error('no space'), { code: 'ENOSPC' }));
  await watcher.close();
  expect(watched.sort()).toEqual(['', 'docs', 'src', 'src/a', 'src/a/b'].map(ws.path));
  expect(failures).toEqual([expect.stringContaining('max_user_watches')]);
});

describe.concurrent('what fires', { timeout: 60_000 }, () => {
  test('a list of globs, in folders that do not exist yet', async (context) => {
    const t = await armed(context, { pattern: ['./a/b/**/*.ts', 'docs\\*.md', '!**/*.test.ts', 'lib/'] });
    const wanted = ['a/b/c/x.ts', 'docs/x.md', 'lib/y/.z'];
    for (const file of [...wanted, 'a/x.ts', 'a/b/x.test.ts', 'docs/deep/x.md']) t.ws.write(file, '');
    await t.quiet();
    await until(async () => expect((await t.batches()).flat().sort()).toEqual(wanted));
  });

  test('never ignored folders, worktrees, the database or a loop’s files', async (context) => {
    const files = {
      '.gitignore': '\uFEFFdist/\r\nout\r\n.env\r\n',
      'p/.gitignore': '/tmp\n!out\n',
      'tree/.git': 'gitdir: /repo/.git/worktrees/tree\n',
    };
    const t = await armed(context, { pattern: ['**', '!tick', '!.gitignore', '!**/*.yaml'] }, [all], { files });
    const wanted = ['.env', 'p/out/x', 'tmp/x'];
    for (const folder of ['.git', 'dist', 'p/dist', 'p/tmp', 'node_modules', 'tree', '.opencode/loops'])
      await t.save(`${folder}/x`);
    for (const file of wanted) t.ws.write(file, '');
    await t.quiet();
    await until(async () => expect((await t.batches()).flat().sort()).toEqual(wanted));
    t.ws.write('.gitignore', '');
    await t.quiet();
    t.ws.write('dist/x', 'now watched');
    await until(async () => expect((await t.batches()).at(-1)).toEqual(['dist/x']));
  });

  test('a pattern in an ignored folder is reported', async (context) => {
    const t = await armed(context, { pattern: 'dist/*' }, [all], { files: { '.gitignore': 'dist' } });
    expect(t.warnings).toEqual([expect.stringContaining('Files in dist will not start "w"')]);
  });

  test.for(['here', 'above', 'linked'])('not what git writes, with its folder %s', async (place, context) => {
    function prepare(ws) {
      const apart = place === 'linked' ? ` --separate-git-dir ${join(ws.base, 'repo')}` : '';
      git(ws, `init -b main${apart}`, place === 'above' ? ws.base : ws.root);
      for (const [branch, file] of [
        ['main', 'src/a'],
        ['side', 'src/b'],
        ['main', 'src/c'],
      ]) {
        git(ws, `checkout ${file === 'src/c' ? '' : '-B '}${branch}`);
        ws.write(file, branch);
        git(ws, 'add src');
        git(ws, 'commit -m next');
      }
      ws.write('src/a', 'unfinished');
    }
    const t = await armed(context, {}, [all], { prepare });
    for (const lines of [
      ['stash', 'checkout side'],
      ['rebase main'],
      ['checkout main', 'pull . side'],
      ['stash pop'],
    ]) {
      for (const line of lines) git(t.ws, line);
      await t.quiet();
    }
    await t.ran([]);
    t.ws.write('src/b', 'by hand');
    git(t.ws, 'commit -am mine');
    await t.ran([['src/b']]);
  });
});
