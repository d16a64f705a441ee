import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { PAN } from './canvas.ts';
import { inEditor } from './editor.ts';
import { chain, median, scratch, type Suite } from './measure.ts';
import { stallProbe } from './stall-probe.ts';

const WORK = {
  many: { title: '1,000 steps', steps: chain(1000, (n) => ({ type: 'shell', command: `echo ${n}` })) },
  loud: {
    title: 'a step that prints 100 MB',
    steps: chain(1, { type: 'shell', command: `yes '${'0123456789'.repeat(8)}' | head -c 100000000` }),
  },
};

export const stalls: Suite = async function* () {
  const [folder, probe] = [scratch(), await stallProbe()];
  const workflows = join(folder, '.opencode/workflows');
  mkdirSync(workflows, { recursive: true });
  for (const [id, { steps }] of Object.entries(WORK))
    writeFileSync(join(workflows, `${id}.yaml`), stringify({ steps }));
  yield* inEditor({ beside: [probe.extension] }, async function* (vscode) {
    const canvas = vscode.webview();
    const button = (name: string): ReturnType<typeof canvas.locator> =>
      canvas.getByRole('button', { name, exact: true });
    const pan = (): Promise<number> => canvas.locator('body').evaluate<number>(PAN);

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
      yield probe.longestStall(title, since);
      yield { work: `A frame of panning during ${title}`, baton: median(frames), baseline: atRest, beside: 'no run' };
      await vscode.screenshot(`bench-stalls-${id}`);
    }
  });
};
