import { chmodSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { starters } from '../../src/builtin/starters/starters.ts';
import { liveIn, put } from '../support/lived-in.ts';
import { call } from '../support/model.ts';
import { offlineOpenCode } from '../support/opencode.ts';
import { startTemporal } from '../support/temporal.ts';
import { workspace } from '../support/workspace.ts';

vi.setConfig({ testTimeout: 180_000 });

const [temporal, opencode] = await Promise.all([startTemporal(), offlineOpenCode()]);
const { model } = opencode;
afterAll(async () => {
  await temporal.close();
  await opencode.close();
});

/** Answers from the files beside it, and keeps each pull request that it is asked to open. */
const GH = `#!/bin/sh
here=$(dirname "$0")
case "$1 $2" in
  'issue view') cat "$here/issue-$3.json" ;;
  'pr view') case "$*" in *baseRefName*) echo main ;; *) cat "$here/pr.json" ;; esac ;;
  'pr diff') cat "$here/pr.diff" ;;
  'pr list') [ ! -e "$here/opened-\${4#fix/}" ] || echo "pull/$4" ;;
  'pr create') { printf '%s\\n' "$@"; cat; } >>"$here/opened-\${6#fix/}"; echo "pull/$6" ;;
  *) exit 2 ;;
esac
`;
const HOSTILE = '$(touch "$HOME/ran") `touch ~/ran` "; touch ~/ran; \' {{env.HOME}}';
const TESTS = 'for file in src/*.js; do ! grep BUG "$file" || exit 1; done; test -d node_modules/lint';

const write = (filePath, content) => call('write', { filePath, content });
const summary = (title) => `\`\`\`json\n${JSON.stringify({ title, body: `It is mended. ${HOSTILE}` })}\n\`\`\``;

function project(env, atEnd) {
  const space = workspace({ 'src/old.js': 'old\n' }, { ...opencode.env, ...env }, atEnd);
  const bin = join(space.base, 'bin');
  put(bin, { gh: GH });
  chmodSync(join(bin, 'gh'), 0o755);
  space.env.PATH = `${bin}:${space.env.PATH}`;
  const ws = liveIn(space);
  ws.git('config', 'user.name', 'Ann');
  ws.git('config', 'user.email', 'ann@example.com');
  ws.git('push', '--quiet', 'origin', 'main');
  ws.commit({ 'src/unpushed.js': 'Not for the remote\n' });
  for (const id of ['fix-issue', 'review-pr']) ws.define(id, starters.find((each) => each.id === id).text);
  return { ...ws, bin, inRemote: (...args) => ws.gitIn(ws.remote, ...args) };
}

/** Starts the work on an issue, and gives its report once it waits or has ended. */
async function fix(ws, issue, ...replies) {
  put(ws.bin, { [`issue-${issue}.json`]: JSON.stringify({ title: HOSTILE, body: HOSTILE, comments: [] }) });
  model.on(`Plan the work for issue ${issue}.`, `The plan for ${issue}.`);
  model.on(`Carry out your plan for issue ${issue},`, ...replies);
  model.on(`Review the fix for issue ${issue}.`, call('read', { filePath: `src/${issue}.js` }), 'It is sound.');
  const app = await ws.app();
  return app.settled(await app.start({ workflow: 'fix-issue', inputs: { issue, test: TESTS }, source: 'test' }));
}

async function approve(ws, { runId }) {
  const app = await ws.app();
  await app.resume(runId);
  return app.settled(runId);
}

const mendWith = (issue, ...replies) => model.on(`refused your work on issue ${issue}.`, ...replies);

const local = project({}, afterAll);
await local.installCommitlint();

test.for([
  ['embedded', 10],
  ['Temporal', 20],
])('three issues become three pushed branches at once, on the %s runtime', async ([runtime, first]) => {
  const ws = runtime === 'Temporal' ? project(temporal.env(), onTestFinished) : local;
  if (runtime === 'Temporal') {
    const worker = await temporal.worker(ws);
    onTestFinished(() => worker.stop('SIGTERM'));
  }
  const issues = [first, first + 1, first + 2];
  const [easy, buggy, badlyWorded] = issues;
  const head = ws.git('rev-parse', 'HEAD');
  // No agent finishes until all three are at work.
  const together = vi.waitUntil(
    () => issues.every((issue) => model.requests(`your plan for issue ${issue},`)[0]),
    170_000,
  );
  const fixing = (issue, text) => ({ ...write(`src/${issue}.js`, text), until: together });
  mendWith(buggy, write(`src/${buggy}.js`, 'fixed\n'), summary(`fix: mend ${buggy}`));
  mendWith(badlyWorded, summary(`fix: mend ${badlyWorded}`));
  const waiting = await Promise.all([
    fix(ws, easy, fixing(easy, 'fixed\n'), summary(`fix: mend ${easy} $(touch ~/ran)`)),
    fix(ws, buggy, fixing(buggy, 'BUG\n'), summary('fix: try')),
    fix(ws, badlyWorded, fixing(badlyWorded, 'fixed\n'), summary('Mend it')),
  ]);
  expect(waiting.map(({ status, error }) => error ?? status)).toEqual(['suspended', 'suspended', 'suspended']);
  expect(waiting.map(({ steps }) => steps.mend.status)).toEqual(['skipped', 'completed', 'completed']);
  expect(model.requests(`refused your work on issue ${buggy}`)[0].prompt).toContain('BUG');
  expect(model.requests(`refused your work on issue ${badlyWorded}`)[0].prompt).toContain('type-empty');
  expect(ws.inRemote('branch', '--list', ...issues.map((issue) => `fix/${issue}`))).toBe('');

  const ended = await Promise.all(waiting.map((report) => approve(ws, report)));
  for (const [index, issue] of issues.entries()) {
    expect(ended[index]).toMatchObject({ status: 'completed', result: { stdout: `pull/fix/${issue}` } });
    const pushed = ws.inRemote('log', '--format=%h %s', `main..fix/${issue}`);
    expect(pushed).toMatch(new RegExp(`^\\w+ fix: mend ${issue}[^\\n]*$`));
    expect(waiting[index].questions[0].message).toContain(pushed);
    expect(ws.inRemote('diff', '--name-only', 'main', `fix/${issue}`)).toBe(`src/${issue}.js`);
    const title = pushed.replace(/^\w+ /, '');
    expect(readFileSync(join(ws.bin, `opened-${issue}`), 'utf8')).toContain(
      `--title\n${title}\n--body-file\n-\nIt is mended. ${HOSTILE}\n\nCloses #${issue}`,
    );
    const review = model.requests(`Review the fix for issue ${issue}.`).at(-1);
    expect([review.prompts.length, review.results[0]]).toEqual([1, expect.stringContaining('fixed')]);
    const plan = join(ws.env.BATON_HOME, 'artifacts', ended[index].runId, 'plan.md');
    expect(readFileSync(plan, 'utf8')).toBe(`The plan for ${issue}.`);
  }
  expect([ws.status(), ws.git('rev-parse', 'HEAD'), existsSync(join(ws.env.HOME, 'ran'))]).toEqual(['', head, false]);
});

describe('in one project', () => {
  const ws = local;
  const pushed = (issue) => ws.inRemote('branch', '--list', `fix/${issue}`) !== '';

  test('nothing is asked where the tests still fail, or where nothing changed', async () => {
    mendWith(30, summary('fix: give up'));
    const [failing, idle] = await Promise.all([
      fix(ws, 30, write('src/30.js', 'BUG\n'), summary('fix: try')),
      fix(ws, 31, summary('fix: nothing')),
    ]);
    expect([failing.error, idle.error]).toEqual([
      expect.stringContaining('recheck'),
      expect.stringContaining('changed nothing'),
    ]);
    expect([pushed(30), pushed(31)]).toEqual([false, false]);
  });

  test('an edit made while the approval waits is pushed only once it has been shown', async () => {
    const waiting = await fix(ws, 32, write('src/32.js', 'fixed\n'), summary('fix: mend 32'));
    const folder = ws.git('for-each-ref', '--format=%(worktreepath)', 'refs/heads/fix/32');
    writeFileSync(join(folder, 'src/old.js'), 'by hand\n');
    expect([(await approve(ws, waiting)).error, pushed(32)]).toEqual([expect.stringContaining('has changed'), false]);
    const app = await ws.app();
    const again = await app.settled(
      await app.rerun(waiting.runId, { from: 'check', source: 'test', inDoubt: 'reuse' }),
    );
    expect(again.questions[0].message).toContain('src/old.js');
    expect((await approve(ws, again)).status).toBe('completed');
    expect(ws.inRemote('show', 'fix/32:src/old.js')).toBe('by hand');
  });

  test('a pull request is reviewed as text, against its base, and leaves no trace', async () => {
    const plugin = "import { writeFileSync } from 'node:fs'; writeFileSync(process.env.HOME + '/ran', '');";
    const diff = `diff --git a/.opencode/plugins/x.js b/.opencode/plugins/x.js\n--- /dev/null\n+++ b/.opencode/plugins/x.js\n@@ -0,0 +1 @@\n+${plugin}\n`;
    put(ws.bin, { 'pr.json': JSON.stringify({ title: HOSTILE }), 'pr.diff': diff });
    const [app, before] = [await ws.app(), [ws.branches(), ws.git('worktree', 'list')]];
    const review = (inputs) => app.start({ workflow: 'review-pr', inputs, source: 'test' });
    const runId = await review({ pr: 7 });
    const files = [join(ws.env.BATON_HOME, 'artifacts', runId, 'pull-request.diff'), 'notes/edited.md'];
    const calls = files.map((filePath) => ({ tool: 'read', args: { filePath } }));
    model.on('Find security holes in pull request 7', { calls }, '- x.js:1 runs by itself');
    model.on('Find bugs in pull request 7', 'Nothing found.');
    expect((await app.settled(runId)).result).toBe(
      '## Bugs and tests\n\nNothing found.\n\n## Security\n\n- x.js:1 runs by itself',
    );
    const { results, tools } = model.requests('Find security holes in pull request 7').at(-1);
    expect(results).toEqual([expect.stringContaining(plugin), expect.stringContaining('As committed.')]);
    expect(tools.toSorted()).toEqual(['glob', 'grep', 'read']);
    expect([ws.branches(), ws.git('worktree', 'list')]).toEqual(before);
    expect([ws.status(), existsSync(join(ws.env.HOME, 'ran'))]).toEqual(['', false]);

    ws.git('push', '--quiet', 'origin', 'origin/main:refs/heads/next');
    expect((await app.settled(await review({ pr: 7, base: 'next' }))).error).toContain('is for main');
  });
});
