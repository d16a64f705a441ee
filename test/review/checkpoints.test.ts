import { execSync } from 'node:child_process';
import { chmodSync, lstatSync, readdirSync, readFileSync, readlinkSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { runOnTerminal } from '../cli/on-terminal.ts';
import { plainRepository, put, repository } from '../git/repository.ts';
import { baton } from '../support/cli.ts';
import { isSoak } from '../support/soak.ts';
import { branch, repeat, sh, untilFile } from '../support/steps.ts';

const LINES = '1\n2\n3\n4\n5\n6\n7\n8\n9\n';
const gate = { id: 'gate', type: 'suspend' };

/** The steps, in a run that takes checkpoints: it can reach a workflow with a worktree, and never does. */
function recorded(ws, steps) {
  ws.define('aside', { worktree: true, steps: [sh('idle', 'true')] });
  return [...steps, { id: 'never', type: 'workflow', workflow: 'aside', condition: '{{run.id == "none"}}' }];
}

async function ran(files, steps, prepare = () => {}) {
  const ws = plainRepository(files);
  prepare(ws);
  const before = everything(ws);
  const { runId, status } = await ws.run(recorded(ws, steps));
  const app = await ws.app();
  const diff = async (step, options) => {
    const { sets } = await app.stepChanges(runId, step, { diff: true, ...options });
    return sets.flatMap((set) => set.diff.match(/^[+-](?![+-]).*/gm) ?? []).join(' ');
  };
  return { ws, app, runId, status, before, diff };
}

function everything({ root }, folder = '') {
  const names = readdirSync(join(root, folder)).filter((name) => !['.git', '.opencode'].includes(name));
  return names.flatMap((name) => {
    const [path, file] = [join(folder, name), join(root, folder, name)];
    const stats = lstatSync(file);
    if (stats.isDirectory()) return [path, ...everything({ root }, path)];
    return `${path} ${stats.mode.toString(8)} ${stats.isFile() ? JSON.stringify(readFileSync(file, 'latin1')) : readlinkSync(file)}`;
  });
}

test("each step has its own diff, without the user's edits in between, and git is left alone", async () => {
  const steps = [
    sh('first', 'sed -i s/1/one/ a.txt; echo new > new.txt; echo x > x.log'),
    gate,
    {
      id: 'write',
      type: 'file',
      action: 'write',
      path: 'key.txt',
      content: 'TOKEN=ghp_0123456789abcdefghijklmnopqrstuvwxyz\n',
    },
    sh('fails', 'echo try >> a.txt; false', { retry: { attempts: 2, delay: 1 } }),
  ];
  let git;
  const state = (ws) => [readFileSync(ws.path('.git/index')), ws.git('for-each-ref'), ws.git('count-objects')];
  const { ws, app, runId, diff } = await ran({ 'a.txt': LINES, '.gitignore': '*.log\n' }, steps, (repo) => {
    repo.write('a.txt', `${LINES}staged\n`);
    repo.git('add', 'a.txt');
    repo.hook('post-index-change', 'touch hooked');
    git = state(repo);
  });
  ws.write('a.txt', ws.read('a.txt').replace('5', 'mine'));
  await expect(app.undo(runId)).rejects.toThrow('still suspended');
  await app.resume(runId);
  expect((await app.settled(runId)).status).toBe('failed');
  expect([...state(ws), ws.exists('hooked')]).toEqual([...git, false]);
  ws.git('-c', 'core.hooksPath=/dev/null', 'reset', '-q');
  ws.git('gc', '-q', '--prune=now');

  expect(await diff('first')).toBe('-1 +one +new');
  expect([await diff('fails'), await diff('fails~1'), await diff('fails~2')]).toEqual(['+try +try', '+try', '+try']);
  expect(await app.changeCounts(runId, ['main/first', 'main/gate'])).toEqual({
    'main/first': { files: 2, insertions: 2, deletions: 1 },
  });
  await expect(diff('fails~3')).rejects.toThrow('no step "fails~3"');
  const { stdout, stderr } = await baton(ws, ['diff', runId, 'write']);
  expect([stdout, stderr]).toEqual([expect.stringContaining('+TOKEN=***'), expect.stringContaining('masked')]);

  expect((await baton(ws, ['undo', runId], { env: { BATON_AGENT: '1' } })).stderr).toContain('Only a person');
  const done = everything(ws);
  expect((await baton(ws, ['undo', runId, '--dry-run'])).stdout).toContain('Would delete new.txt');
  expect(everything(ws)).toEqual(done);
  expect(await baton(ws, ['undo', runId])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('Restored a.txt'),
  });
  expect([ws.read('a.txt'), ws.exists('new.txt')]).toEqual([`${LINES.replace('5', 'mine')}staged\n`, false]);
  expect((await app.undo(runId)).files).toEqual([]);
  await baton(ws, ['undo', runId, '--redo']);
  expect(everything(ws)).toEqual(done);
});

const EDITS = [
  sh('one', 'sed -i s/1/one/ a.txt'),
  sh('two', 'echo two >> a.txt; echo $$ > pid'),
  sh('three', 'echo three >> a.txt'),
];
const EDITED = `${LINES.replace('1', 'one')}two\nthree\n`;

test("a rerun from a step puts the user's files back only when told to, and they do not count as changed", async () => {
  const { ws, app, runId } = await ran({ 'a.txt': LINES }, EDITS);
  const refused = await baton(ws, ['rerun', runId, '--from', 'two']);
  expect([refused.code, ws.read('a.txt')]).toEqual([2, EDITED]);
  expect(refused.stderr).toMatch(/Put back: +a.txt, pid, in your folder.*--restore-files/s);
  const { json } = await baton(ws, ['rerun', runId, '--from', 'two', '--restore-files', '--json']);
  expect([json.steps.one.reused, ws.read('a.txt')]).toEqual([true, EDITED]);
  expect((await baton(ws, ['diff', json.runId, 'two', '--previous'])).stdout.match(/^diff .*/gm)).toEqual([
    'diff --git a/pid b/pid',
  ]);
  expect((await baton(ws, ['diff', json.runId, 'one'])).stdout).toContain('+one');

  const terminal = runOnTerminal(ws, `rerun ${json.runId} --from three`);
  await terminal.answer('restore / keep', 'restore');
  expect([await terminal.exited, ws.read('a.txt')]).toEqual([0, EDITED]);
  const [third] = await app.runs();
  await app.undo(third.runId);
  expect([ws.read('a.txt'), ws.exists('pid')]).toEqual([LINES, false]);
  await app.undo(third.runId, { redo: true });
  // The undo has written the files since, which puts the earlier steps in doubt.
  const kept = await baton(ws, ['rerun', third.runId, '--from', 'three', '--keep-files', '--reuse', '--json']);
  expect([kept.json.steps.two.reused, ws.read('a.txt')]).toEqual([true, `${EDITED}three\n`]);
});

test("in a run's worktree the files go back at once, past its commit, and an edit made there stays", async () => {
  const ws = repository({ 'a.txt': LINES });
  const { runId, worktree } = await ws.run({ worktree: true, steps: EDITS });
  const app = await ws.app();
  const again = await app.settled(await app.rerun(runId, { source: 'test', from: 'two' }));
  const onBranch = () => `${ws.git('show', `${worktree.branch}:a.txt`)}\n`;
  expect([again.status, again.steps.one.reused, onBranch()]).toEqual(['completed', true, EDITED]);
  put(worktree.dir, { 'a.txt': EDITED.replace('5', 'mine') });
  await app.settled(await app.rerun(again.runId, { source: 'test', from: 'one' }));
  expect([onBranch(), ws.read('a.txt')]).toEqual([EDITED.replace('5', 'mine'), LINES]);
  expect((await app.undo(runId)).notes).toEqual([expect.stringContaining('baton discard')]);
});

test("a run's worktree is put back past a trial, but not once a rerun has it", async () => {
  const ws = repository({ 'a.txt': LINES });
  const { runId, worktree } = await ws.run({ worktree: true, steps: EDITS });
  const app = await ws.app();
  await app.settled(await app.tryStep({ workflow: 'test', step: 'three', source: 'test' }));
  const newest = await app.settled(await app.rerun(runId, { source: 'test', from: 'two', inDoubt: 'reuse' }));
  const refused = await baton(ws, ['rerun', runId, '--from', 'two']);
  expect([refused.code, refused.stderr]).toEqual([2, expect.stringContaining(`Rerun ${newest.runId.slice(0, 8)}`)]);
  expect(readFileSync(join(worktree.dir, 'a.txt'), 'utf8')).toBe(EDITED);
});

test('on another branch, an undo and a redo need a second yes', async () => {
  const { ws, app, runId } = await ran({ 'a.txt': LINES }, EDITS);
  ws.git('switch', '-qc', 'other');
  const refused = await baton(ws, ['undo', runId]);
  expect([refused.code, ws.read('a.txt')]).toEqual([2, EDITED]);
  expect(refused.stderr).toMatch(/from "main" to "other".*--anyway/s);
  expect((await app.undo(runId, { dryRun: true })).branch).toEqual({ from: 'main', to: 'other' });
  expect([(await baton(ws, ['undo', runId, '--anyway'])).code, ws.read('a.txt')]).toEqual([0, LINES]);
  ws.git('switch', '-q', 'main');
  await expect(app.undo(runId, { redo: true })).rejects.toThrow('from "other" to "main"');
});

test('steps in doubt run again on the files as they were before them', async () => {
  const { ws, app, runId } = await ran({ 'a.txt': LINES, 'src.txt': 'old\n' }, EDITS);
  await setTimeout(20);
  ws.write('src.txt', 'new\n');
  await expect(app.rerun(runId, { source: 'test', inDoubt: 'again' })).rejects.toThrow('--restore-files');
  const { code } = await baton(ws, ['rerun', runId, '--again', '--restore-files']);
  expect([code, ws.read('a.txt'), ws.read('src.txt')]).toEqual([0, EDITED, 'new\n']);
});

test('a rerun says which checkpoints went with a deleted run', async () => {
  const { ws, app, runId } = await ran({ 'a.txt': LINES }, [EDITS[0], sh('fails', 'false')]);
  const again = await app.settled(await app.rerun(runId, { source: 'test' }));
  await baton(ws, ['delete', runId]);
  for (const words of [
    ['diff', again.runId, 'one'],
    ['undo', again.runId],
  ]) {
    const { code, stdout, stderr } = await baton(ws, words);
    expect([code, (stdout + stderr).trim()]).toEqual([1, expect.stringMatching(/^What one changed .* deleted\.$/)]);
  }
});

test('each round and arm has its own diff, and a rerun from one puts back only what came since', async () => {
  const add = branch('way', { all: [undefined, sh('add', 'echo {{inputs.index}} >> a.txt')] });
  const { ws, app, runId, diff } = await ran({ 'a.txt': '' }, [repeat('r', [add], { max: 3 })]);
  expect([await diff('r[1]/way/all/add'), await diff('r[2]/way'), await diff('r')]).toEqual(['+1', '+2', '+0 +1 +2']);
  await app.settled(await app.rerun(runId, { source: 'test', from: 'r[1]/way/all/add', files: 'restore' }));
  expect(ws.read('a.txt')).toBe('0\n1\n2\n');
});

test('rejecting offers the undo', async () => {
  const { ws, runId } = await ran({}, [sh('work', 'touch x'), gate]);
  expect((await baton(ws, ['resume', runId, '--reject'])).stderr).toContain(`baton undo ${runId.slice(0, 8)}`);
});

test('steps that overlap share a diff, and a run of plain steps records nothing', async () => {
  const meet = (id, other) => sh(id, `echo ${id} > ${id}; ${untilFile(other)}`, { after: [] });
  const { ws, app, runId, diff } = await ran({}, [meet('left', 'right'), meet('right', 'left')]);
  expect(await diff('left')).toBe('+left +right');
  expect((await baton(ws, ['diff', runId, 'right'])).stderr).toContain('shared with left');
  const plain = await ws.run([sh('plain', 'touch plain')]);
  await expect(app.undo(plain.runId)).rejects.toThrow('has no checkpoints');
});

test('bytes, modes, links and folders come back exactly, whatever git converts', async () => {
  const files = {
    '.gitattributes': '*.txt text=auto\n*.crlf eol=crlf\n*.nb filter=strip\n*.big filter=lfs\n',
    '.gitignore': 'secret\ncache/\n',
    'mixed.txt': 'a\r\nb\n',
    'lf.crlf': 'a\nb\n',
    'folder/in': 'in\n',
    file: 'file\n',
    'run.sh': 'true\n',
    '-"é *\n\\': 'odd\n',
  };
  const work = `for f in mixed.txt lf.crlf a.nb a.big ./-*; do echo more >> "$f"; done
    rm -r folder file private link .gitignore; echo > folder; mkdir -p file/deep; echo > file/deep/x
    chmod +x run.sh; ln -s run.sh link; ln -s nowhere added; echo more >> secret`;
  const { ws, app, runId, before, status } = await ran(files, [sh('work', work)], (repo) => {
    repo.git('config', 'filter.strip.clean', 'sed /output/d');
    repo.git('config', 'filter.lfs.clean', 'base64');
    repo.git('config', 'filter.lfs.smudge', 'base64 -d');
    symlinkSync('file', repo.path('link'));
    repo.commit({ 'a.nb': 'cell\noutput\n', 'a.big': 'large\n' });
    chmodSync(repo.write('private', '\0mine'), 0o600);
    repo.write('secret', 'ignored\n');
    repo.write('cache/x', 'ignored\n');
  });
  const done = everything(ws);
  expect([status, (await app.undo(runId)).left]).toEqual(['completed', []]);
  expect(everything(ws)).toEqual(before.map((line) => line.replace(/^(secret .*)"$/, '$1more\\n"')));
  await app.undo(runId, { redo: true });
  expect(everything(ws)).toEqual(done);
});

test('an overlapping edit and a file too large to record are named and left, and commits stay', async () => {
  const work = `sed -i s/1/run/ a.txt b.txt; git commit -qam Run; echo >> huge; head -c 5000000 /dev/zero > made; echo run > new; rm c.txt`;
  const { ws, runId } = await ran({ 'a.txt': LINES, 'b.txt': LINES, 'c.txt': 'c\n' }, [sh('work', work)], (repo) => {
    repo.git('config', 'user.name', 'Tester');
    repo.git('config', 'user.email', 'tester@example.com');
    repo.write('huge', Buffer.alloc(5_000_000));
  });
  for (const name of ['a.txt', 'new', 'c.txt']) ws.write(name, 'mine\n');
  const { code, json } = await baton(ws, ['undo', runId, '--json']);
  expect([code, json.files]).toEqual([1, [{ path: 'b.txt', action: 'restored' }]]);
  expect(json.left.map(({ path, reason }) => `${path} ${reason}`).sort()).toEqual([
    'a.txt edited',
    'c.txt edited',
    'huge unrecorded',
    'made unrecorded',
    'new edited',
  ]);
  expect(json.notes).toEqual([expect.stringContaining('Commits and branches stay')]);
  expect([ws.read('a.txt'), ws.read('b.txt'), ws.git('log', '-1', '--format=%s')]).toEqual(['mine\n', LINES, 'Run']);
});

test('a killed step keeps its diff, what changed after the kill is left, and a killed undo loses nothing', async () => {
  const ws = plainRepository({ 'a.txt': 'a\n', 'b.txt': 'b\n', 'c.txt': 'c\n' });
  ws.define('test', recorded(ws, [sh('work', 'echo run >> a.txt; echo run >> c.txt; touch ../started; sleep 60')]));
  const running = baton(ws, ['run', 'test']);
  await vi.waitUntil(() => ws.exists('../started'), { timeout: 30_000 });
  running.child.kill('SIGKILL');
  const runId = /run (\S+)/.exec((await running).stderr)[1];
  const app = await ws.app();
  await setTimeout(300);
  ws.write('b.txt', 'mine\n');
  await app.cancel(runId);
  await app.settled(runId);
  const done = everything(ws);

  // This git kills its caller once the undo has put back the first file.
  const shim = `#!/bin/sh\ngrep -q run '${ws.path('a.txt')}' || kill -9 $PPID\nPATH='${ws.env.PATH}' exec git "$@"\n`;
  chmodSync(ws.write('../bin/git', shim), 0o755);
  const killed = () => baton(ws, ['undo', runId], { env: { PATH: `${ws.path('../bin')}:${ws.env.PATH}` } });
  expect([(await killed()).signal, ws.read('a.txt')]).toEqual(['SIGKILL', 'a\n']);
  await app.undo(runId, { redo: true });
  expect(everything(ws)).toEqual(done);
  await killed();
  expect((await app.undo(runId)).left).toEqual([{ path: 'b.txt', reason: 'unsure' }]);
  expect(['a.txt', 'b.txt', 'c.txt'].map(ws.read)).toEqual(['a\n', 'mine\n', 'c\n']);
});

test('a checkout that is all CRLF is not copied, and only the workspace is recorded of a larger repository', async () => {
  const ws = plainRepository(Object.fromEntries(Array.from({ length: 1001 }, (_, at) => [`sub/${at}`, `${at}\r\n`])));
  ws.git('config', 'core.autocrlf', 'true');
  ws.git('add', '--renormalize', '.');
  ws.commit();
  ws.write('sub/.opencode/workflows/aside.json', JSON.stringify({ worktree: true, steps: [sh('idle', 'true')] }));
  const steps = recorded(ws, [sh('work', 'echo more >> 7; rm 8; echo > ../outside')]);
  ws.write('sub/.opencode/workflows/test.json', JSON.stringify({ steps }));
  const app = await ws.open({ root: ws.path('sub') });
  const { runId } = await app.settled(await app.start({ workflow: 'test', source: 'test' }));
  expect(await app.stepChanges(runId, 'work')).toMatchObject({ files: 2, insertions: 1, deletions: 1 });
  expect((await app.undo(runId)).files.map(({ path }) => path)).toEqual(['7', '8']);
  expect([ws.read('sub/7'), ws.read('sub/8'), ws.exists('outside')]).toEqual(['7\r\n', '8\r\n', true]);
  expect(
    readdirSync(ws.path('.git'), { recursive: true }).filter((path) => path.includes('snapshots')).length,
  ).toBeLessThan(50);
});

test(
  "however a run's edits and the user's interleave, an undo keeps the user's, and a redo restores all",
  async () => {
    const edit = fc.record({ file: fc.constantFrom('a', 'b', 'new'), line: fc.integer({ min: 0, max: 9 }) });
    const turns = fc.array(fc.tuple(fc.array(edit, { maxLength: 2 }), edit), { minLength: 1, maxLength: 3 });
    const command = ({ file, line }, mark) =>
      line === 0 ? `rm -f ${file}` : `test -s ${file} || echo 1 > ${file}; sed -i '${line}s/$/ ${mark}/' ${file}`;
    const property = fc.asyncProperty(turns, async (all) => {
      const steps = all.flatMap(([edits], at) => [
        sh(`step${at}`, ['true', ...edits.map((each) => command(each, 'run'))].join('\n')),
        { ...gate, id: `gate${at}` },
      ]);
      const { ws, app, runId } = await ran({ a: LINES, b: LINES }, steps, (repo) => repo.write('b', `${LINES}dirty\n`));
      for (const [at, [, mine]] of all.entries()) {
        execSync(command(mine, `mine${at}`), { cwd: ws.root });
        await app.resume(runId);
        await app.settled(runId);
      }
      const done = everything(ws);
      const { files, left } = await app.undo(runId);
      const undone = everything(ws);
      expect(undone.join().match(/mine\d/g) ?? []).toEqual(expect.arrayContaining(done.join().match(/mine\d/g) ?? []));
      for (const line of undone)
        if (left.some(({ path }) => line.startsWith(`${path} `))) expect(done).toContain(line);
        else expect(line).not.toContain('run');
      if (files.length > 0) await app.undo(runId, { redo: true });
      expect(everything(ws)).toEqual(done);
    });
    await fc.assert(property, { numRuns: isSoak ? 150 : 6 });
  },
  isSoak ? 600_000 : 60_000,
);

test('a checkpoint that fails does not fail its step', async () => {
  const steps = [
    sh('breaks', 'mv .git/HEAD .git/kept; sleep 1'),
    sh('mends', 'mv .git/kept .git/HEAD'),
    sh('next', 'echo x > x'),
  ];
  const { app, runId, status, diff } = await ran({}, steps);
  expect([status, await diff('next')]).toEqual(['completed', '+x']);
  expect((await app.stepChanges(runId, 'breaks')).warning).toContain('A checkpoint failed');
  expect((await app.undo(runId)).notes).toEqual([expect.stringContaining('breaks, mends may stay')]);
});
