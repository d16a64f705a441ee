import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CANVAS_PAGE, type Editor, inEditor, timeEnter, timeUntil } from './editor.ts';
import { chain, emptyStep, median, openBench, scratch, sideBySide, type Suite } from './measure.ts';
import { packageSmall } from './small-extension.ts';

const ROUNDS = Number(process.env.BATON_BENCH_ROUNDS ?? 7);
const SIZES = [3, 1000];

const BARE_MANIFEST = {
  name: 'bare',
  activationEvents: ['onStartupFinished'],
  contributes: { commands: [{ command: 'bare.count', title: 'Bare: Count' }] },
};

/** The least that a command can do and be seen to have done. */
const BARE_CODE = `const vscode = require('vscode');
exports.activate = () => {
  const item = vscode.window.createStatusBarItem('count');
  let count = 0;
  item.text = '0';
  item.show();
  vscode.commands.registerCommand('bare.count', () => void (item.text = String(++count)));
};`;

async function bareCommand(vscode: Editor): Promise<number> {
  const count = "document.getElementById('bench.bare.count').textContent";
  await vscode.page.keyboard.press('F1');
  await vscode.quickInput.fill('>Bare: Count');
  await vscode.quickPickItem('Bare: Count').waitFor();
  return timeEnter(vscode, `${count} !== ${JSON.stringify(await vscode.page.evaluate(count))}`);
}

/** Holds once the canvas in `page` shows a completed run that is not the one it shows now. */
async function nextCompleted(vscode: Editor, page: string): Promise<string> {
  const shown = (within: string): string => `${within}?.querySelector('[data-run-status="completed"] select')?.value`;
  const before = await vscode.page.evaluate<string | undefined>(shown(CANVAS_PAGE));
  return `![undefined, '${before}'].includes(${shown(page)})`;
}

async function fromPalette(vscode: Editor, id: string): Promise<number> {
  await vscode.runCommand('Baton: Run Workflow');
  await vscode.page.getByPlaceholder('Which workflow do you want to run?').fill(id);
  await vscode.quickPickItem(id).waitFor();
  return timeEnter(vscode, await nextCompleted(vscode, CANVAS_PAGE));
}

async function fromButton(vscode: Editor): Promise<number> {
  const body = vscode.webview().locator('body');
  await body.evaluate(timeUntil(await nextCompleted(vscode, 'document'), 'click'));
  await body.getByRole('button', { name: 'Run', exact: true }).click();
  return body.evaluate<number>('window.timing');
}

export const editorFrontEnds: Suite = async function* () {
  const [bench, folder] = [await openBench(), scratch()];
  const direct = await sideBySide(ROUNDS, ...SIZES.map((size) => bench.job(`chain${size}`, chain(size, emptyStep))));
  await bench.app.close();
  mkdirSync(join(folder, '.opencode/workflows'), { recursive: true });
  for (const size of SIZES)
    writeFileSync(
      join(folder, `.opencode/workflows/chain${size}.json`),
      JSON.stringify({ steps: chain(size, emptyStep) }),
    );

  yield* inEditor({ beside: [await packageSmall(scratch(), BARE_MANIFEST, BARE_CODE)] }, async function* (vscode) {
    await vscode.openFolder(folder);
    await vscode.openViewContainer('Baton');
    await vscode.page.locator('[id="bench.bare.count"]').waitFor();
    for (const [index, size] of SIZES.entries()) {
      const id = `chain${size}`;
      await vscode.runCommand('View: Close All Editors');
      await vscode.page.locator('iframe.webview').waitFor({ state: 'detached' });
      // The first run opens the canvas, and warms it up.
      await fromPalette(vscode, id);
      const rounds: number[][] = [];
      for (let round = 0; round < ROUNDS; round++)
        rounds.push([await bareCommand(vscode), await fromPalette(vscode, id), await fromButton(vscode)]);
      const timeOf = (job: number): number => median(rounds.map((round) => round[job]!));
      const floor = { baseline: timeOf(0) + direct[index]!, beside: 'a bare command, and a call of `App`' };
      const work = `${size.toLocaleString('en')} steps from`;
      yield { work: `${work} the palette`, baton: timeOf(1), ...floor };
      yield { work: `${work} the canvas's Run button`, baton: timeOf(2), ...floor };
    }
  });
};
