import { execFileSync } from 'node:child_process';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { runOnTerminal } from '../cli/on-terminal.ts';
import { baton } from '../support/cli.ts';
import { commitAll } from '../support/git.ts';
import { sql } from '../support/sql.ts';
import { sh } from '../support/steps.ts';
import { filesWith } from '../support/stored-bytes.ts';
import { workspace } from '../support/workspace.ts';
import { crash, gate, held, lines } from './scene.ts';

const source = 'test';
const deploy = sh('deploy', 'echo deployed >> "$HOME/ran"', { after: ['gate'] });
const ran = (ws) => lines(ws, '../home/ran');

function repository(definition = [sh('plan', 'echo planned > plan.txt'), gate('gate', { after: ['plan'] }), deploy]) {
  const ws = workspace({ 'a.txt': 'a\n', 'b.txt': 'b\n', '.gitignore': '*.log\n' });
  ws.define('w', definition);
  const git = commitAll(ws);
  git('branch', '-M', 'main');
  return { ws, git };
}

async function waitingIn(ws, options = {}) {
  const app = await ws.open(options);
  return { app, ...(await app.settled(await app.start({ workflow: 'w', source }))) };
}

describe('a question', () => {
  test('names the files that have changed since it was asked, and takes one yes', async () => {
    const { ws } = repository();
    ws.write('earlier.txt', '');
    const { app, runId } = await waitingIn(ws);
    expect(await app.sinceAsked(runId, 'main/gate')).toEqual({ files: [], count: 0 });
    for (const name of ['a.txt', 'new.txt', 'ignored.log']) ws.write(name, 'later\n');
    rmSync(ws.path('b.txt'));
    const told = /3 files have changed since this was asked:\n +a\.txt\n +b\.txt\n +new\.txt\n/;
    expect((await baton(ws, ['status', runId])).stdout).toMatch(told);
    expect(await baton(ws, ['resume', runId])).toMatchObject({ code: 0, stderr: expect.stringMatching(told) });
  });

  test('needs a second yes on another branch, and no second no', async () => {
    const { ws, git } = repository();
    const [{ app, runId }, refused, returned] = [await waitingIn(ws), await waitingIn(ws), await waitingIn(ws)];
    git('switch', '-qc', 'other');
    const { json } = await baton(ws, ['status', runId, '--json']);
    expect(json.questions[0].sinceAsked.branch).toEqual({ from: 'main', to: 'other' });
    const stopped = await baton(ws, ['resume', runId]);
    expect(stopped).toMatchObject({ code: 2, stderr: expect.stringMatching(/from "main" to "other"[^]*--anyway/) });
    await app.resume(refused.runId, { choice: 'reject' });
    expect([(await app.settled(refused.runId)).status, ran(ws)]).toEqual(['cancelled', []]);
    expect((await baton(ws, ['resume', runId, '--anyway'])).code).toBe(0);
    git('switch', '-q', 'main');
    await app.resume(returned.runId);
    await app.settled(returned.runId);
    expect(ran(ws)).toEqual(['deployed', 'deployed']);
  });

  test('asks a terminal for the second yes', async () => {
    const { ws, git } = repository();
    const { runId } = await waitingIn(ws);
    git('switch', '-q', '--detach');
    for (const [word, code] of [
      ['no', 3],
      ['yes', 0],
    ]) {
      const terminal = runOnTerminal(ws, `resume ${runId}`);
      await terminal.answer(/from "main" to a detached HEAD.*Go on anyway\?/, word);
      expect(await terminal.exited).toBe(code);
    }
    expect(ran(ws)).toEqual(['deployed']);
  });

  test('in a run with a worktree is about that worktree', async () => {
    const { ws, git } = repository({
      worktree: true,
      steps: [sh('plan', 'echo > plan.txt'), gate('gate', { after: ['plan'] })],
    });
    const { app, runId, worktree } = await waitingIn(ws);
    git('switch', '-qc', 'other');
    ws.write('a.txt', 'mine\n');
    writeFileSync(join(worktree.dir, 'b.txt'), 'there\n');
    expect(await app.sinceAsked(runId, 'main/gate')).toEqual({ files: ['b.txt'], count: 1 });
    git('-C', worktree.dir, 'switch', '-qc', 'astray');
    await expect(app.resume(runId)).rejects.toMatchObject({ code: 'needs-anyway' });
    git('-C', worktree.dir, 'switch', '-q', '-');
    await app.resume(runId);
    expect((await app.settled(runId)).status).toBe('completed');
  });

  /** The reflog has the committer's time, in whole seconds. */
  function switchLater(ws) {
    const env = { ...ws.env, GIT_COMMITTER_DATE: new Date(Date.now() + 2000).toISOString() };
    execFileSync('git', ['switch', '-qc', 'other'], { cwd: ws.root, env });
  }

  test('notices a switch while other steps are at work', async () => {
    const { ws } = repository([held('work'), gate('gate', { after: [] }), deploy]);
    const app = await ws.app();
    const runId = await app.start({ workflow: 'w', source });
    await expect.poll(async () => (await app.run(runId)).questions).toHaveLength(1);
    switchLater(ws);
    await expect(app.resume(runId)).rejects.toThrow('from "main" to "other"');
    ws.write('go', '');
    await app.settled(runId);
    await expect(app.resume(runId)).rejects.toThrow('from "main" to "other"');
  });

  test('about an interrupted step notices a switch since the crash', async () => {
    const { ws } = repository();
    const { app, runId } = await crash(ws, [held('work')]);
    switchLater(ws);
    await expect(app.resume(runId)).rejects.toThrow('from "main" to "other"');
    await app.resume(runId, { choice: 'reject' });
    expect((await app.settled(runId)).status).toBe('cancelled');
  });
});

describe('a resumed run', () => {
  const url = (password, host) => `postgres://app:${password}@${host}/db`;
  /** Each variable at the start, where it is resumed, and as its commands must see it. */
  const VARIABLES = {
    STAGE: ['staging-of-the-start', 'prod', 'staging-of-the-start'],
    ONLY_FIRST: ['first', undefined, 'first'],
    ONLY_LATER: [undefined, 'later', undefined],
    API_TOKEN: ['expired-token', 'renewed-token', 'renewed-token'],
    KEY_VAULT: ['first-vault', 'other-vault', 'first-vault'],
    DEPLOY_ID: [
      'YjQ2YTAzZWQwZDhlZjY4OTQ3ZWNhODJm',
      'YWJiY2FkM2YyNzhmNGZjZjcwZDE2OWZm',
      'YjQ2YTAzZWQwZDhlZjY4OTQ3ZWNhODJm',
    ],
    DEPLOY_KEY: ['old-key', 'new-key', 'new-key'],
    API_KEY_PROD: ['old-key', 'new-key', 'new-key'],
    GH: ['a', 'b', 'b'].map((letter) => `ghp_${letter.repeat(30)}`),
    AWS_ACCESS_KEY_ID: ['old', 'new', 'new'],
    GOOGLE_APPLICATION_CREDENTIALS: ['/keys/staging.json', '/keys/prod.json', '/keys/staging.json'],
    RENEWED_URL: [url('old-word', 'staging'), url('new-word', 'staging'), url('new-word', 'staging')],
    OTHER_URL: [url('staging-word', 'staging'), url('prod-word', 'prod'), url('staging-word', 'staging')],
    SSH_AUTH_SOCK: ['/gone', '/live', '/live'],
    VSCODE_IPC_HOOK_CLI: ['/gone', undefined, undefined],
    PATH: [`/venv:${process.env.PATH}`, `/new:${process.env.PATH}`, `/venv:${process.env.PATH}:/new`],
  };
  const column = (index) =>
    Object.fromEntries(Object.entries(VARIABLES).flatMap(([name, row]) => (row[index] ? [[name, row[index]]] : [])));

  test('has the variables that it started with, but the credentials and the session of whoever resumes it', async () => {
    const ws = workspace({ 'apply.sh': 'env > seen; echo $OTHER_URL' });
    ws.define('inner', [sh('say', 'echo {{env.STAGE}}')]);
    ws.define('w', [
      gate('gate'),
      { id: 'inner', type: 'workflow', workflow: 'inner', after: ['gate'] },
      sh('apply', 'sh apply.sh', { after: ['inner'] }),
    ]);
    const { runId } = await waitingIn(ws, { env: column(0) });
    expect(filesWith(ws, 'staging-of-the-start', 'expired-token')).toBe('');
    await waitingIn(ws);
    const { json } = await baton(ws, ['resume', runId, '--json'], { env: column(1) });
    const seen = lines(ws, 'seen').map((line) => line.split(/=(.*)/, 2));
    expect(Object.fromEntries(seen.filter(([name]) => name in VARIABLES))).toEqual(column(2));
    expect(JSON.stringify(json.steps.inner)).toContain('staging-of-the-start');
    expect(json.result.stdout).toBe(url('***', 'staging'));
    expect(filesWith(ws, 'staging-word')).toBe('');
  });

  test('needs a second yes where format 1 kept no value for a variable that a command names', async () => {
    const ws = workspace();
    ws.define('w', [gate('gate'), sh('say', 'cd "$HOME"; echo $STAGE $UNSET', { after: ['gate'] })]);
    const { runId } = await waitingIn(ws, { env: { STAGE: 'staging' } });
    sql(ws, "UPDATE baton_batches SET body = json_remove(body, '$.environment') WHERE id & 4294967295 = 0");
    const app = await ws.open({ env: { STAGE: 'prod' } });
    await expect(app.resume(runId)).rejects.toThrow(/did not keep its value of \$STAGE\.\n.*--anyway/);
    await app.resume(runId, { anyway: true });
    expect((await app.settled(runId)).result.stdout).toBe('prod');
  });

  test('needs a second yes where its variables are under another key, and they go with the last such run', async () => {
    const ws = workspace();
    ws.define('w', [gate('gate'), sh('say', 'echo $STAGE', { after: ['gate'] })]);
    const { runId } = await waitingIn(ws, { env: { STAGE: 'staging', WORKFLOW_ENCRYPTION_KEY: 'k'.repeat(32) } });
    const app = await ws.open({ env: { STAGE: 'prod' } });
    await expect(app.resume(runId)).rejects.toThrow(/another key[^]*--anyway/);
    await app.resume(runId, { anyway: true });
    expect((await app.settled(runId)).result.stdout).toBe('prod');
    await app.deleteRun(runId);
    expect(sql(ws, "SELECT name FROM baton_state WHERE name LIKE 'environment/%'")).toEqual([]);
  });
});
