import { execFile } from 'node:child_process';
import { randomBytes, randomUUID } from 'node:crypto';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { openWorktree, removeIfWithin } from '../src/effects/worktree/lifecycle.ts';
import { folderInRun, recordFor } from '../src/effects/worktree/records.ts';
import { openRepository } from '../src/git/repository.ts';
import { call } from '../test/support/model.ts';
import { offlineOpenCode, VERSIONS, type OfflineOpenCode } from '../test/support/opencode.ts';
import { median, openBench, scratch, sideBySide, type Row, type Suite } from './measure.ts';

const [ITEMS, AT_ONCE] = [24, 4];
/** About what a front end's `node_modules` has: 300 MB in 24,000 files. */
const [PACKAGES, FILES, FILE_BYTES] = [300, 80, 12_500];

const items = Array.from({ length: ITEMS }, (_, index) => index);

const run = async (cwd: string, script: string): Promise<string> =>
  (await promisify(execFile)('sh', ['-ec', script], { cwd })).stdout;
const COMMIT = 'git init -q; git add -A; git -c user.name=Bench -c user.email=bench@localhost commit -qm Start';
const megabytesOf = async (dir: string): Promise<number> => Number.parseInt(await run(dir, 'du -sk .')) / 1024;

function put(file: string, text: string): void {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text);
}

/** Each item calls one tool and then answers, in the round that warms up and in the one that counts. */
function script({ model }: OfflineOpenCode): void {
  const [write, read] = [call('write', { filePath: 'new.txt', content: 'new\n' }), call('read', { filePath: 'a.txt' })];
  for (const item of items) {
    model.on(`Write ${item}.`, write, 'Done.', write, 'Done.');
    model.on(`Read ${item}.`, read, 'Done.', read, 'Done.');
  }
}

async function* agents(version: 1 | 2): AsyncGenerator<Row> {
  const opencode = await offlineOpenCode({}, version, { knowsAllModels: true });
  script(opencode);
  const bench = await openBench({ ...opencode.env, BATON_HOME: scratch() });
  put(join(bench.root, 'a.txt'), 'one\n');
  const each = (id: string, step: object): (() => Promise<void>) =>
    bench.job(id, [
      { id, type: 'iterator', items, concurrency: AT_ONCE, runStep: { id: 'ask', type: 'agent', ...step } },
    ]);
  const write = each('write', { prompt: 'Write {{inputs.item}}.', worktree: true });
  const read = each('read', { prompt: 'Read {{inputs.item}}.' });
  // With its workflows committed, each worktree has a `.opencode`, as in a real project.
  await run(bench.root, COMMIT);
  const [baton, baseline] = await sideBySide(1, write, read);
  const work = `${ITEMS} agents in worktrees, ${AT_ONCE} at a time, on OpenCode ${version}`;
  yield { work, baton, baseline, beside: 'as many that only read', target: 2 };
  await bench.app.close();
  await opencode.close();
}

/** Its packages are tarballs on disk, so `npm ci` asks no registry. */
async function project(): Promise<{ root: string; install: string }> {
  const [root, tarballs, cache] = [scratch(), scratch(), scratch()];
  const names = Array.from({ length: PACKAGES }, (_, index) => `p${index}`);
  for (let file = 0; file < FILES; file++) {
    const lines = Array.from(
      { length: FILE_BYTES / 50 },
      () => `exports.${'name'.repeat(6)} = "${randomBytes(6).toString('hex')}";\n`,
    );
    put(join(tarballs, `package/lib${file % 8}/${file}.js`), lines.join(''));
  }
  for (const name of names) {
    put(join(tarballs, 'package/package.json'), JSON.stringify({ name, version: '1.0.0' }));
    await run(tarballs, `tar cf - package | gzip -1 > ${name}.tgz`);
  }
  const dependencies = Object.fromEntries(names.map((name) => [name, `file:${tarballs}/${name}.tgz`]));
  put(join(root, 'package.json'), JSON.stringify({ dependencies }));
  put(join(root, '.gitignore'), 'node_modules\n');
  const options = `--offline --no-audit --no-fund --cache ${cache}`;
  await run(root, `npm install ${options}; ${COMMIT}`);
  return { root, install: `npm ci ${options}` };
}

async function* dependencies(): AsyncGenerator<Row> {
  const { root, install } = await project();
  const repository = await openRepository(root, process.env);
  const timed = async (work: () => Promise<unknown>): Promise<number> => {
    const start = performance.now();
    return work().then(() => performance.now() - start);
  };
  const times: Record<'npm' | 'fresh' | 'reused', number[]> = { npm: [], fresh: [], reused: [] };
  for (let round = 0; round < 3; round++) {
    // As deep as the project, since the lock file names the tarballs by a relative path.
    const [home, dir] = [scratch(), scratch()];
    times.npm.push(await timed(() => run(root, `git worktree add -q --detach ${dir}; cd ${dir}; ${install}`)));
    for (const kind of ['fresh', 'reused'] as const) {
      const runId = randomUUID();
      const record = recordFor(folderInRun({ home }, runId, kind), runId, runId);
      times[kind].push(await timed(() => openWorktree(repository, record, new AbortController().signal)));
      await removeIfWithin(repository, record, record.base);
    }
    for (const used of [home, dir]) rmSync(used, { recursive: true });
  }
  const size = await megabytesOf(join(root, 'node_modules'));
  const beside = { baseline: median(times.npm), beside: '`git worktree add` and a warm `npm ci`' };
  yield { work: 'A worktree with 300 MB of dependencies', baton: median(times.fresh), ...beside, target: 1 / 3 };
  yield { work: 'A reused one', baton: median(times.reused), ...beside, target: 1 / 20 };

  const opencode = await offlineOpenCode({}, 1, { knowsAllModels: true });
  script(opencode);
  const home = scratch();
  const bench = await openBench({ ...opencode.env, BATON_HOME: home });
  await run(bench.root, `mv ${root}/node_modules ${root}/.gitignore .; ${COMMIT}`);
  const runStep = { id: 'ask', type: 'agent', prompt: 'Write {{inputs.item}}.', worktree: true };
  await bench.job('write', [{ id: 'each', type: 'iterator', items, concurrency: AT_ONCE, runStep }])();
  const work = `Disk, while ${ITEMS} branches that were made ${AT_ONCE} at a time wait`;
  const baton = await megabytesOf(join(home, 'worktrees'));
  yield { work, baton, baseline: size, beside: 'one `node_modules`', unit: 'MB', target: AT_ONCE + 0.1 };
  await bench.app.close();
  await opencode.close();
}

export const worktrees: Suite = async function* () {
  yield* dependencies();
  for (const version of VERSIONS) yield* agents(version);
};
