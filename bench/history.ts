import { inEditor, timeEnter } from './editor.ts';
import { median, type Suite } from './measure.ts';
import { storeRuns } from './stock.ts';

const ROUNDS = Number(process.env.BATON_BENCH_ROUNDS ?? 5);
const WORKS = ['Opening the Runs view', 'Filtering it by status', 'Filtering it by workflow too'];

const FIRST_RUN = `document.querySelector('[role=tree][aria-label=Runs] [data-index="0"]')?.textContent`;

export const history: Suite = async function* () {
  const folders = [await storeRuns(100_000), await storeRuns(100)];
  yield* inEditor({}, async function* (vscode) {
    const { page } = vscode;

    async function choose(text: string, label: string, row: RegExp): Promise<number> {
      await vscode.quickInput.fill(text);
      await vscode.quickPickItem(label).waitFor();
      return timeEnter(vscode, `${String(row)}.test(${FIRST_RUN})`);
    }

    async function filter(label: string, row: RegExp): Promise<number> {
      await vscode.runCommand('Baton: Filter Runs…');
      await vscode.quickPickItem('Pending').waitFor();
      return choose(label, label, row);
    }

    /** In a new window, so that nothing is cached. */
    async function measure(folder: string): Promise<number[]> {
      await vscode.openFolder(folder);
      // This picker shows once the extension is up, and reads no run.
      await vscode.runCommand('Baton: Open Canvas');
      await vscode.quickPickItem('rare').waitFor();
      await page.keyboard.press('Escape');
      await vscode.quickInput.waitFor({ state: 'hidden' });
      await page.keyboard.press('F1');
      const focus = 'Baton: Focus on Runs View';
      const times = [
        await choose(`>${focus}`, focus, /^rare.*Completed/),
        await filter('Failed', /^common.*Failed/),
        await filter('rare', /^rare.*Failed/),
      ];
      await vscode.openViewContainer('Explorer');
      return times;
    }

    const times = folders.map((): number[][] => []);
    // The first window also warms up the server and the browser.
    await measure(folders[1]!);
    for (let round = 0; round < ROUNDS; round++)
      for (const [index, folder] of folders.entries()) times[index]!.push(await measure(folder));
    for (const [index, work] of WORKS.entries()) {
      const [baton, baseline] = times.map((rounds) => median(rounds.map((round) => round[index]!))) as [number, number];
      yield { work: `${work}, with 100,000 runs`, baton, baseline, beside: '100 runs', target: 1.5 };
    }
  });
};
