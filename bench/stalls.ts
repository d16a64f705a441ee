import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { PAN } from './canvas.ts';
import { inEditor } from './editor.ts';
import { chain, median, scratch, type Suite } from './measure.ts';
import { packageSmall } from './small-extension.ts';

const MOST_MS = 50;

const WORK = {
  many: { title: '1,000 steps', steps: chain(1000, (n) => ({ type: 'shell', command: `echo ${n}` })) },
  loud: {
    title: 'a step that prints 100 MB',
    steps: chain(1, { type: 'shell', command: `yes '${'0123456789'.repeat(8)}' | head -c 100000000` }),
  },
};

/** Extensions share one thread, so this one feels whatever Baton does there. Ten times a second it notes its longest wait. */
const probe = (file: string): string => `exports.activate = () => {
  const notes = require('node:fs').createWriteStream(${JSON.stringify(file)}, { flags: 'a' });
  let [last, longest] = [performance.now(), 0];
  setInterval(() => {
    const now = performance.now();
    [last, longest] = [now, Math.max(longest, now - last)];
  }, 1);
  setInterval(() => {
    notes.write(Date.now() + ' ' + longest + '\\n');
    longest = 0;
  }, 100);
};`;

function longestWait(file: string, since: number): number {
  const notes = readFileSync(file, 'utf8').trim().split('\n');
  const waits = notes.map((note) => note.split(' ').map(Number)).flatMap(([at, wait]) => (at! > since ? wait! : []));
  if (waits.length === 0) throw new Error('The probe noted nothing.');
  return Math.max(...waits);
}

export const stalls: Suite = async function* () {
  const [folder, notes] = [scratch(), join(scratch(), 'waits')];
  const workflows = join(folder, '.opencode/workflows');
  mkdirSync(workflows, { recursive: true });
  for (const [id, { steps }] of Object.entries(WORK))
    writeFileSync(join(workflows, `${id}.yaml`), stringify({ steps }));
  const manifest = { name: 'probe', activationEvents: ['onStartupFinished'] };
  yield* inEditor({ beside: [await packageSmall(scratch(), manifest, probe(notes))] }, async function* (vscode) {
    const canvas = vscode.webview();
    const button = (name: string): ReturnType<typeof canvas.locator> =>
      canvas.getByRole('button', { name, exact: true });
    const pan = (): Promise<number> => canvas.locator('body').evaluate<number>(PAN);
    const limit = { baseline: MOST_MS, beside: 'the limit', target: 1 };

    await vscode.openFolder(folder);
    await vscode.openViewContainer('Baton');
    for (const [id, { title }] of Object.entries(WORK)) {
      await vscode.runCommand('View: Close All Editors');
      await vscode.treeItem(id).first().click();
      await canvas.locator('[data-step="s0"]').click();
      const atRest = await pan();
      const since = Date.now();
      await button('Run').click();
      await button('Show timeline').click();
      const frames = [];
      do frames.push(await pan());
      while (!(await button('Rerun').isVisible()));
      await canvas.locator('[data-run-status="completed"]').waitFor();
      await button('Search the log').click();
      await canvas.getByLabel('Text to find').fill('absent');
      await canvas.getByText('No line matches in the whole log.').waitFor();
      yield { work: `The extension host's longest stall with ${title}`, baton: longestWait(notes, since), ...limit };
      yield { work: `A frame of panning during ${title}`, baton: median(frames), baseline: atRest, beside: 'no run' };
      await vscode.screenshot(`bench-stalls-${id}`);
    }
  });
};
