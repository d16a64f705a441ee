import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { chmodSync, cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { cacheFolder, installOnce } from '../../scripts/cache.mjs';
import { installCommitlint, installHusky } from '../../scripts/npm-tools.mjs';

export function put(dir, files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, name)), { recursive: true });
    writeFileSync(join(dir, name), content);
  }
}

/** Runs git as the user. Only these commands have an identity, and they skip Husky's hooks. */
export function gitAs(env) {
  const options = ['user.name=Ann', 'user.email=ann@example.com', 'protocol.file.allow=always'];
  const own = { ...env, GIT_CONFIG_NOSYSTEM: '1', HUSKY: '0' };
  return (cwd, ...args) =>
    execFileSync('git', [...options.flatMap((option) => ['-c', option]), ...args], {
      cwd,
      env: own,
      encoding: 'utf8',
      stdio: 'pipe',
    }).trimEnd();
}

const COMMITTED = {
  '.gitignore': 'node_modules/\n.env\n',
  'package.json': '{ "private": true, "commitlint": { "extends": ["@commitlint/config-conventional"] } }\n',
  '.husky/pre-commit': 'lint\n',
  '.husky/commit-msg': 'commitlint --edit "$1"\n',
  'notes/edited.md': 'As committed.\n',
  'notes/staged.md': 'As committed.\n',
};

const IGNORED = {
  '.env': 'GREETING=hello\n',
  'node_modules/lint/lint.sh': `#!/bin/sh
if git grep --cached -n FIXME; then echo 'lint: no FIXME may be committed'; exit 1; fi
`,
  // The real one takes a second to start.
  'node_modules/quick-commitlint/check.sh': `#!/bin/sh
head -n 1 "$2" | grep -Eq '^(build|chore|ci|docs|feat|fix|perf|refactor|revert|style|test)(\\(.+\\))?!?: [^A-Z]' && exit
echo 'commitlint: type may not be empty [type-empty]'; exit 1
`,
};

const UNCOMMITTED = {
  'notes/edited.md': 'Edited.\n',
  'notes/staged.md': 'Staged.\n',
  'notes/new.md': 'Untracked.\n',
};

/** What `git status -s` says of the user's unfinished work. */
const UNFINISHED = [' M notes/edited.md', 'M  notes/staged.md', '?? notes/new.md'];

/** Stands for the folder that holds a copy, in the files that git writes absolute paths to. */
const BASE = '<base>';
const WITH_PATHS = ['.git/config', '.git/modules/vendor/lib/config'];

async function build(base) {
  const [root, lib] = [join(base, 'checkout'), join(base, 'lib')];
  const env = { PATH: process.env.PATH, HOME: base };
  const git = gitAs(env);
  put(lib, { 'lib.txt': 'library\n' });
  put(root, { ...COMMITTED, ...IGNORED });
  for (const dir of [lib, root]) git(dir, 'init', '-qb', 'main', '--template=');
  git(lib, 'add', '-A');
  git(lib, 'commit', '-qm', 'Start');
  git(base, 'clone', '-q', '--bare', '--template=', 'lib', 'remotes/lib.git');
  git(base, 'init', '-qb', 'main', '--bare', '--template=', 'remotes/origin.git');
  git(root, 'remote', 'add', 'origin', join(base, 'remotes/origin.git'));
  git(root, 'config', 'user.useConfigOnly', 'true');

  cpSync(join(await installHusky(), 'husky'), join(root, 'node_modules/husky'), { recursive: true });
  mkdirSync(join(root, 'node_modules/.bin'));
  for (const [name, file] of [
    ['lint', 'lint/lint.sh'],
    ['commitlint', 'quick-commitlint/check.sh'],
  ]) {
    chmodSync(join(root, 'node_modules', file), 0o755);
    symlinkSync(`../${file}`, join(root, 'node_modules/.bin', name));
  }
  execFileSync(process.execPath, ['node_modules/husky/bin.js'], { cwd: root, env });

  git(root, 'add', '-A');
  git(root, 'commit', '-qm', 'chore: set up the hooks');
  git(root, 'submodule', '-q', 'add', '../lib.git', 'vendor/lib');
  git(root, 'commit', '-qm', 'feat(vendor): add the library');
  git(root, 'push', '-qu', 'origin', 'main');
  for (const name of WITH_PATHS) put(root, { [name]: readFileSync(join(root, name), 'utf8').replaceAll(base, BASE) });
}

const version = createHash('sha256')
  .update(readFileSync(new URL(import.meta.url)))
  .digest('hex');
/** Built on import, where no test's timeout applies. */
const template = await installOnce(join(cacheFolder, `lived-in-${version.slice(0, 8)}`), build);

/**
 * Makes a workspace a repository as people have them, on `main`, with the workspace's own files committed last:
 *
 * - Husky 9 runs `lint` before a commit, which refuses a FIXME, and a check that the message is conventional. Both are in
 *   the ignored `node_modules`.
 * - `vendor/lib` is a submodule, and `origin` a bare repository at `remote`.
 * - `notes/` has an edited, a staged and an untracked file, and `.env` is ignored.
 */
export function liveIn(space) {
  const { base, root } = space;
  const gitIn = gitAs(space.env);
  const git = (...args) => gitIn(root, ...args);
  const ignores = space.exists('.gitignore') ? space.read('.gitignore') : '';
  cpSync(join(template, 'checkout'), root, { recursive: true, force: false, verbatimSymlinks: true });
  cpSync(join(template, 'remotes'), join(base, 'remotes'), { recursive: true });
  for (const name of WITH_PATHS) space.write(name, space.read(name).replaceAll(BASE, base));
  space.write('.gitignore', COMMITTED['.gitignore'] + ignores);
  space.write('.git/info/exclude', 'workflows/\n');

  /** Commits `files` and all else that has changed, but for the unfinished work. */
  function commit(files = {}, message = 'feat: work') {
    put(root, files);
    git('add', '-A', '--', ':!notes');
    git('commit', '-qm', message, '--allow-empty', '--', ':!notes');
  }
  commit();
  put(root, UNCOMMITTED);
  git('add', 'notes/staged.md');

  return {
    ...space,
    git,
    gitIn,
    commit,
    remote: join(base, 'remotes/origin.git'),
    branches: () => git('branch', '--format=%(refname:short)').split('\n'),
    /** Adds or replaces a hook, for the checkout and all its worktrees. */
    hook(name, script) {
      space.write(`.husky/${name}`, `${script}\n`);
      git('add', '.husky');
      git('commit', '-qm', `chore: set the ${name} hook`, '.husky');
    },
    /** `git status -s` without the unfinished work. It throws if that is no longer as it was, byte for byte. */
    status() {
      const lines = git('status', '--porcelain').split('\n');
      const isKept = ([name, text]) => space.read(name) === text;
      if (!UNFINISHED.every((line) => lines.includes(line)) || !Object.entries(UNCOMMITTED).every(isKept))
        throw new Error(`The user's unfinished work has changed:\n${lines.join('\n')}`);
      return lines.filter((line) => !UNFINISHED.includes(line)).join('\n');
    },
    /** Puts the real commitlint in the place of the quick check. */
    async installCommitlint() {
      // Node finds it there from the checkout and from every worktree, and none has to copy it.
      symlinkSync(await installCommitlint(), join(base, 'node_modules'));
      const script = `#!/bin/sh\nexec node '${base}/node_modules/@commitlint/cli/cli.js' "$@"\n`;
      space.write('node_modules/quick-commitlint/check.sh', script);
    },
  };
}
