import { execFile } from 'node:child_process';
import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { FolderRecorder } from '../src/effects/checkpoints/folder-recorder.ts';
import type { EffectHost } from '../src/effects/context.ts';
import { chain, openBench, scratch, sideBySide, type Suite } from './measure.ts';

const [FOLDERS, FILES] = [2000, 50];

export const checkpoints: Suite = async function* () {
  const root = scratch();
  const git = (line: string): Promise<unknown> => promisify(execFile)('git', line.split(' '), { cwd: root });
  for (let folder = 0; folder < FOLDERS; folder++) {
    mkdirSync(join(root, `d${folder}`));
    for (let file = 0; file < FILES; file++) writeFileSync(join(root, `d${folder}/${file}.txt`), `${file}\n`);
  }
  // Git reads again each file that is as new as its index.
  await sleep(1000);
  for (const line of ['init -q', 'add -A', '-c user.name=Bench -c user.email=bench@localhost commit -qm Start'])
    await git(line);

  const host = { root, dataDir: scratch(), home: scratch(), env: process.env } as EffectHost;
  const recorder = new FolderRecorder({ host, runId: 'run' });
  let edits = 0;
  async function first(): Promise<void> {
    const fresh = new FolderRecorder({ host, runId: `run${edits}` });
    await fresh.mark('main/step', false);
    await fresh.close();
  }
  function after(): Promise<void> {
    for (const file of [0, 1, 2]) appendFileSync(join(root, `d${edits}/${file}.txt`), 'more\n');
    edits++;
    return recorder.mark('main/step', false);
  }
  const before = (): Promise<void> => recorder.mark('main/step', true);
  const [baseline, ...times] = await sideBySide(7, () => git('status'), before, after, first);
  const beside = { baseline, beside: '`git status`' };
  yield { work: 'A checkpoint in 100,000 files, with no change', baton: times[0], ...beside, target: 1.5 };
  yield { work: 'The same, with three files changed', baton: times[1], ...beside, target: 1.5 };
  yield { work: "A run's first, which copies the index", baton: times[2], ...beside };
  await recorder.close();

  const benches = [await openBench({}, root), await openBench()] as const;
  const steps = chain(10, { type: 'shell', command: 'true' });
  const [large, empty] = await sideBySide(41, benches[0].job('plain', steps), benches[1].job('plain', steps));
  const work = 'A run of 10 commands that ends well, in 100,000 files';
  yield { work, baton: large, baseline: empty, beside: 'the same in an empty folder', target: 1.1 };
  await Promise.all(benches.map(({ app }) => app.close()));
};
