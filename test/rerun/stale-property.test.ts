import { execFileSync } from 'node:child_process';
import { appendFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { baton, killedAfterCommit } from '../support/cli.ts';
import { isSoak } from '../support/soak.ts';
import { sh } from '../support/steps.ts';
import { workspace } from '../support/workspace.ts';

const source = 'test';
const SOURCES = ['a.txt', 'lib/b.txt', 'config.txt'];
const [NOTES, FIRST_NOTES] = ['notes.txt', 'made: no\n\n\n\n\n'];

/** Each result is a function of the code, so what a fresh run would publish can be told without one. */
const flow = (outside, checkpoints) => [
  { id: 'config', type: 'file', action: 'read', path: 'config.txt' },
  sh('build', `mkdir -p out; cat a.txt lib/b.txt > out/dist.txt; sed '1s/no/yes/' ${NOTES} > n; mv n ${NOTES}`),
  sh('head', 'git rev-parse HEAD; git branch --show-current'),
  // A workflow with a worktree, even one that is skipped, gives the run checkpoints, and so an undo.
  ...(checkpoints ? [{ id: 'never', type: 'workflow', workflow: 'writer', condition: 'false' }] : []),
  sh('check', `test -e '${outside}'`),
  sh('publish', 'cat out/dist.txt; printf %s {{steps.config.content}}; echo {{steps.head.stdout}}', { reuse: false }),
];

const passes = fc.boolean();
const action = fc.oneof(
  fc.record({ is: fc.constant('run'), passes }),
  {
    weight: 4,
    arbitrary: fc.record({ is: fc.constant('rerun'), passes, way: fc.constantFrom('again', 'reuse', 'stop') }),
  },
  { weight: 2, arbitrary: fc.record({ is: fc.constant('edit'), file: fc.constantFrom(...SOURCES), text: fc.nat(1) }) },
  fc.record({ is: fc.constantFrom('note', 'commit', 'switch', 'clean') }),
  fc.record({ is: fc.constant('undo'), redo: fc.boolean() }),
  fc.record({ is: fc.constant('kill'), commits: fc.integer({ min: 2, max: 9 }) }),
);

async function play(checkpoints, actions, seen) {
  const closing = [];
  const files = { ...Object.fromEntries(SOURCES.map((file) => [file, `${file} 0\n`])), [NOTES]: FIRST_NOTES };
  const ws = workspace(files, { GIT_CONFIG_NOSYSTEM: '1' }, (close) => closing.push(close));
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=A', '-c', 'user.email=a@example.com', ...args], {
      cwd: ws.root,
      env: ws.env,
      encoding: 'utf8',
      stdio: 'pipe',
    });
  const outside = join(ws.base, 'passes');
  const commit = () => [git('add', '--', ...SOURCES, '.opencode'), git('commit', '-qm', 'Work', '--allow-empty')];
  ws.define('writer', { worktree: true, steps: [sh('nothing', 'true')] });
  ws.define('test', flow(outside, checkpoints));
  git('init', '-qb', 'main');
  git('add', NOTES);
  commit();
  git('branch', 'other');
  const app = await ws.app();
  const mine = () => [...SOURCES.map(ws.read), ws.read(NOTES).replace('made: yes', 'made: no')];
  const fresh = () =>
    `${SOURCES.map(ws.read).join('')}${git('rev-parse', 'HEAD')}${git('branch', '--show-current')}`.trimEnd();
  let last;

  const byUser = {
    edit: ({ file, text }) => ws.write(file, `${file} ${text}\n`),
    note: () => appendFileSync(ws.path(NOTES), 'mine\n'),
    commit,
    switch: () => [commit(), git('switch', '-q', git('branch', '--show-current').trim() === 'main' ? 'other' : 'main')],
    clean: () => git('clean', '-xfdq'),
  };
  const byBaton = {
    async run() {
      last = await app.start({ workflow: 'test', source });
      await app.settled(last);
    },
    async kill({ commits }) {
      await baton(ws, ['run', 'test'], killedAfterCommit(commits));
      const [{ runId, endedAt }] = await app.runs({ limit: 1 });
      if (endedAt === undefined) await app.cancel(runId);
      await app.settled((last = runId));
    },
    async undo({ redo }) {
      if (!checkpoints) return;
      seen.undone += (await app.undo(last, { anyway: true })).files.length;
      if (redo) await app.undo(last, { redo }).catch((error) => expect(error.code).toBe('not-undone'));
    },
    async rerun({ way }) {
      let inDoubt;
      const runId = await app.rerun(last, { source }).catch((error) => {
        expect(error.code).toBe('steps-in-doubt');
        seen.asked++;
        return way === 'stop' ? undefined : app.rerun(last, { source, inDoubt: (inDoubt = way), files: 'restore' });
      });
      if (!runId) return;
      const { steps, status } = await app.settled((last = runId));
      if (inDoubt === 'reuse') return;
      if (steps.build?.reused) seen.reused++;
      if (steps.check?.status === 'failed') return;
      expect([status, steps.publish.output.stdout]).toEqual(['completed', fresh()]);
    },
  };

  try {
    for (const each of [{ is: 'run', passes: false }, ...actions, { is: 'rerun', passes: true, way: 'again' }]) {
      if (each.passes) writeFileSync(outside, '');
      else rmSync(outside, { force: true });
      if (byUser[each.is]) {
        byUser[each.is](each);
        continue;
      }
      const before = mine();
      await byBaton[each.is](each);
      expect(mine()).toEqual(before);
      // A person is slower than a tick of the clock that files' times come from.
      await sleep(15);
    }
  } finally {
    await Promise.all(closing.map((close) => close()));
  }
}

test(
  'a rerun that goes ahead unasked gives what a fresh run would, and no edit is lost',
  { timeout: 3_600_000 },
  async () => {
    const seen = { asked: 0, reused: 0, undone: 0 };
    const actions = fc.array(action, { minLength: 4, maxLength: isSoak ? 20 : 7, size: 'max' });
    const property = fc.asyncProperty(fc.boolean(), actions, (checkpoints, list) => play(checkpoints, list, seen));
    const again = { is: 'rerun', passes: true, way: 'again' };
    const examples = [
      [true, [again, { is: 'note' }, { is: 'run', passes: false }, { is: 'undo' }, again, { is: 'undo' }]],
    ];
    await fc.assert(property, { numRuns: isSoak ? 300 : 6, examples, endOnFailure: !isSoak });
    expect(Object.values(seen)).not.toContain(0);
  },
);
