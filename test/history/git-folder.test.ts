import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, lstatSync, mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { limits } from '../../src/model/limits.ts';
import { gate, lines } from '../recovery/scene.ts';
import { baton } from '../support/cli.ts';
import { freePort } from '../support/free-port.ts';
import { commitAll } from '../support/git.ts';
import { isSoak } from '../support/soak.ts';
import { sql } from '../support/sql.ts';
import { sh } from '../support/steps.ts';
import { workspace } from '../support/workspace.ts';

const PLAIN = '.opencode/data';
const SIZE = limits.outputBytes + 1;
const source = 'test';

/** Its oversize output holds a secret, so both the journal and the file are sealed while it waits. */
const waiting = {
  inputs: { token: { type: 'string', default: 'a-secret-token' } },
  secrets: ['token'],
  steps: [
    sh('big', `echo logged >&2; { echo {{inputs.token}}; yes; } | head -c ${SIZE}`),
    sh('say', 'echo {{inputs.token}} {{steps.big.stdout.file}}', { after: ['big'] }),
    gate('gate', { after: ['say'] }),
    sh('read', 'f={{steps.big.stdout.file}}; head -1 "$f" >> ../ran; echo {{steps.say.stdout}} | grep -qF "$f"', {
      after: ['gate'],
    }),
  ],
};

async function startIn(ws, root = ws.root, options = {}) {
  const app = await ws.open({ root, ...options });
  const { runId } = await app.settled(await app.start({ workflow: 'w', source }));
  await app.close();
  return runId;
}

async function runsIn(ws, root = ws.root, options = {}) {
  const app = await ws.open({ root, ...options });
  return (await app.runs().finally(() => app.close())).map(({ runId }) => runId);
}

async function expectToFinish(ws, runId) {
  const app = await ws.open();
  expect((await app.log(runId, 'main/big', 0)).text).toContain('logged');
  await app.resume(runId, { anyway: true });
  expect(await app.settled(runId)).toMatchObject({ status: 'completed', error: null });
  expect(lines(ws, '../ran').at(-1)).toBe('a-secret-token');
  await app.close();
}

function defined(definition = [gate('gate')]) {
  const ws = workspace();
  ws.define('w', definition);
  return ws;
}

describe('in a repository', () => {
  test('a run outlives its own cleaning, a stash and a rename of the folder, and a clone has none of it', async () => {
    const ws = defined([sh('clean', 'git clean -xfd && git stash -a'), gate('gate', { after: ['clean'] })]);
    const git = commitAll(ws);
    const runId = await startIn(ws);
    expect(git('status', '--porcelain', '--ignored')).toBe('');
    const { stdout } = await baton(ws, ['doctor']);
    expect(stdout).toMatch(/\.git\/baton\/workspace\/workflows\.db\s+is\s+sound\.\s+Runs:\s+1\n.*Logs/);
    git('clone', '-q', '.', '../clone');
    expect(await runsIn(ws, ws.path('../clone'))).toEqual([]);
    renameSync(ws.root, ws.path('../renamed'));
    expect(await runsIn(ws, ws.path('../renamed'))).toEqual([runId]);
  });

  test('the top, a subfolder, a linked worktree and a submodule each keep their own history', async () => {
    const ws = defined();
    cpSync(ws.path('.opencode'), ws.path('part/.opencode'), { recursive: true });
    const git = commitAll(ws);
    git('worktree', 'add', '-q', '../linked');
    git('-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', ws.root, 'module');
    const roots = ['', 'part', '../linked', '../linked/part', 'module'].map(ws.path);
    const started = [];
    for (const root of roots) started.push([await startIn(ws, root)]);
    for (const root of roots) git('-C', root, 'clean', '-xfdq');
    expect(await Promise.all(roots.map((root) => runsIn(ws, root)))).toEqual(started);

    mkdirSync(ws.path('part/deeper'));
    rmSync(ws.path('part/.opencode'), { recursive: true });
    const listed = await baton(ws, ['runs'], { cwd: ws.path('part/deeper') });
    expect(listed.stdout).toContain(started[1][0].slice(0, 8));
    git('-C', 'part', 'init', '-q');
    expect(await runsIn(ws, roots[1])).toEqual(started[1]);
    expect(existsSync(ws.path('part/.git/baton/workspace/workflows.db'))).toBe(true);
  });

  test('a setting still names the place, even the plain one', async () => {
    const ws = defined();
    commitAll(ws);
    await startIn(ws, ws.root, { env: { WORKFLOW_DB_PATH: `${PLAIN}/workflows.db` } });
    expect([`${PLAIN}/workflows.db`, '.git/baton'].map(ws.exists)).toEqual([true, false]);
  });
});

describe('a history in the work tree', () => {
  /** Linux keeps /dev/shm on a file system of its own. */
  function gitFolderElsewhere(ws) {
    const elsewhere = mkdtempSync(join(existsSync('/dev/shm') ? '/dev/shm' : ws.base, 'baton-'));
    onTestFinished(() => rmSync(elsewhere, { recursive: true, force: true }));
    execFileSync('git', ['init', '-q', '--separate-git-dir', join(elsewhere, 'git')], { cwd: ws.root, env: ws.env });
  }

  test.each([
    ['on one file system', () => undefined, [2, 5]],
    ['across file systems', gitFolderElsewhere, [5, 13, 16, 18, 21]],
  ])(
    'moves whole %s, with a kill at any point',
    async (_, prepare, points) => {
      const ws = defined(waiting);
      const runId = await startIn(ws);
      const first = await ws.open();
      await first.pin('w', 'say', { stdout: 'pinned' });
      await first.close();
      const saved = join(ws.base, 'saved');
      execFileSync('cp', ['-a', ws.path(PLAIN), saved]);
      prepare(ws);
      const git = commitAll(ws);
      const nodeArgs = ['--import', new URL('../support/kill-at-change.mjs', import.meta.url).href];
      for (const point of isSoak ? Array.from({ length: 40 }, (_, n) => n + 1) : points) {
        for (const folder of [ws.path(PLAIN), join(ws.stored(), '..')])
          rmSync(folder, { recursive: true, force: true });
        execFileSync('cp', ['-a', saved, ws.path(PLAIN)]);
        const { signal } = await baton(ws, ['runs'], { nodeArgs, env: { KILL_AT_CHANGE: String(point) } });
        if (!isSoak) expect(signal).toBe('SIGKILL');
        expect(await runsIn(ws), `kill ${point}`).toEqual([runId]);
        expect(git('status', '--porcelain')).toBe('');
        git('clean', '-xfdq');
        await expectToFinish(ws, runId);
      }
      expect(await (await ws.open()).livePins('w')).toMatchObject({ say: { stdout: 'pinned' } });
    },
    300_000,
  );

  test('moves from under a process that goes on writing to it', async () => {
    const ws = defined(waiting);
    // The setting keeps this one to the plain place, as an older Baton is.
    const older = await ws.open({ env: { WORKFLOW_DB_PATH: `${PLAIN}/workflows.db` } });
    const run = async () => (await older.settled(await older.start({ workflow: 'w', source }))).runId;
    const before = await run();
    const git = commitAll(ws);
    expect((await baton(ws, ['runs'])).code).toBe(0);
    const after = await run();
    git('clean', '-xfdq');
    expect(await runsIn(ws)).toEqual([after, before]);
    for (const runId of [before, after]) await expectToFinish(ws, runId);
  });

  test('follows a "git init" in a window that stays open', async () => {
    const ws = defined();
    const app = await ws.app();
    const first = await app.start({ workflow: 'w', source });
    const git = commitAll(ws);
    await expect.poll(() => ws.exists('.git/baton/workspace/workflows.db')).toBe(true);
    git('clean', '-xfdq');
    const second = await app.start({ workflow: 'w', source });
    expect(await runsIn(ws)).toEqual([second, first]);
  });

  test("joins the history that is there once it is let go, and leaves another tool's tables", async () => {
    const ws = defined(waiting);
    const git = commitAll(ws);
    const ours = await startIn(ws);
    const plain = { WORKFLOW_DB_PATH: `${PLAIN}/workflows.db` };
    const { runId: theirs } = (await baton(ws, ['run', 'w', '--json'], { env: plain })).json;
    const script = `globalThis.database = new (require('libsql'))(process.argv[1]);
      database.exec("CREATE TABLE other (x); INSERT INTO other VALUES ('kept')");`;
    const inPlain = (more) =>
      execFileSync(process.execPath, ['-e', more, ws.path(plain.WORKFLOW_DB_PATH)], { encoding: 'utf8' });
    const listWhileHeld = `process.stdout.write(require('child_process').execFileSync(process.execPath,
      [require('path').resolve('dist/cli.js'), 'runs', '--json'], ${JSON.stringify({ cwd: ws.root, env: ws.env })}))`;
    expect(inPlain(script + listWhileHeld)).not.toContain(theirs);
    expect(await runsIn(ws)).toEqual([theirs, ours]);
    const tables = `console.log(new (require('libsql'))(process.argv[1]).prepare('SELECT name FROM sqlite_master').raw().all().join())`;
    expect(inPlain(tables)).toBe('other\n');
    git('clean', '-xfdq');
    await expectToFinish(ws, theirs);
  });

  test('that came with a clone is not deleted, and runs nothing', async () => {
    const ws = defined([gate('gate'), sh('next', 'echo ran >> ran', { after: ['gate'] })]);
    const { runId } = (await baton(ws, ['run', 'w', '--json'])).json;
    const git = commitAll(ws);
    git('add', '-f', PLAIN);
    git('commit', '-qm', 'With its database');
    git('clone', '-q', '.', '../clone');
    const root = ws.path('../clone');
    expect(await runsIn(ws, root)).toEqual([runId]);
    expect(git('-C', root, 'status', '--porcelain')).not.toMatch(/^ D .*\.db$/m);
    const clone = { stored: (name) => join(root, '.git/baton/workspace', name) };
    sql(clone, 'INSERT INTO baton_signals VALUES (1, \'main/gate\', 0, \'{"choice":"approve"}\')');
    sql(clone, 'UPDATE baton_runs SET wake_at = 0');
    const app = await ws.open({ root, recover: true });
    await app.settled(await app.start({ workflow: 'w', source }));
    await new Promise((resolve) => setTimeout(resolve, 1200));
    expect(sql(clone, 'SELECT epoch FROM baton_runs WHERE id = ?', runId)).toEqual([{ epoch: 1 }]);
  });

  test('stays until the workspace is trusted', async () => {
    const ws = defined();
    const runId = await startIn(ws);
    commitAll(ws);
    const app = await ws.open({ trusted: false });
    expect(await app.runs()).toMatchObject([{ runId }]);
    expect(ws.exists('.git/baton')).toBe(false);
    await app.trust();
    await expect.poll(() => lstatSync(ws.path(`${PLAIN}/workflows.db`)).isSymbolicLink()).toBe(true);
  });
});

describe('a process whose database is gone', () => {
  test.each([
    ['deleted', (ws) => rmSync(ws.stored(), { recursive: true })],
    ['replaced', (ws) => execFileSync('sh', ['-c', 'mv "$0" "$0.old" && cp -a "$0.old" "$0"', ws.stored()])],
    ['robbed of its WAL', (ws) => rmSync(ws.stored('workflows.db-wal'))],
  ])('acknowledges no run and no answer once that is %s', async (_, destroy) => {
    const ws = defined();
    const app = await ws.app();
    const { runId } = await app.settled(await app.start({ workflow: 'w', source }));
    destroy(ws);
    await expect(app.start({ workflow: 'w', source })).rejects.toMatchObject({ code: 'database-gone' });
    await expect(app.resume(runId, {})).rejects.toMatchObject({ code: 'database-gone' });
  });

  test('takes no call of a webhook, and "baton serve" ends with an error', async () => {
    const ws = defined({ triggers: [{ webhook: true }], steps: [sh('note', 'echo ran >> ran')] });
    ws.env.BATON_WEBHOOK_PORT = String(await freePort());
    const served = baton(ws, ['serve']);
    const { url, secret } = await (await ws.app()).webhook('w');
    const options = {
      method: 'POST',
      headers: { authorization: `Bearer ${secret}`, 'content-type': 'application/json' },
      body: '{}',
    };
    const call = () =>
      fetch(url, options).then(
        ({ status }) => status,
        () => 'refused',
      );
    await expect.poll(call).toBe(202);
    await expect.poll(() => lines(ws)).toEqual(['ran']);
    rmSync(ws.stored(), { recursive: true });
    expect([500, 'refused']).toContain(await call());
    expect(await served).toMatchObject({ code: 2, stderr: expect.stringContaining('was deleted or replaced') });
    expect(lines(ws)).toEqual(['ran']);
  });
});
