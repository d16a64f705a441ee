import { dayOf, lastDays, USUAL_DAYS } from '../src/model/history/days.ts';
import { CANVAS_PAGE, inEditor, timeEnter, timeUntil } from './editor.ts';
import { median, openBench, sideBySide, type Row, type Suite } from './measure.ts';
import { stallProbe } from './stall-probe.ts';
import { RARE_DAYS_AGO, storeWebhookRuns } from './stock.ts';

const ROUNDS = Number(process.env.BATON_BENCH_ROUNDS ?? 5);
const SIZES = [100_000, 100];

/** Each finds as many runs in either history, and all but the first find only the oldest. */
const SEARCHES = {
  'a common word': 'issue',
  'a rare word': 'zebra',
  'an input': 'env=canary',
  'a value that other inputs have too': 'draft=true',
  'a date': dayOf(Date.now() - RARE_DAYS_AGO * 86_400_000),
  'an id': 'c0000002',
};

const PICKS = `document.querySelector('.quick-input-list .monaco-list-row')?.textContent`;

const compared = (work: string, [baton, baseline]: number[]): Row => ({
  ...{ work: `${work}, with 100,000 runs`, baton: baton!, baseline: baseline! },
  ...{ beside: '100 runs', target: 1.5 },
});

async function stock(): Promise<string[]> {
  const folders = [];
  for (const size of SIZES) folders.push(await storeWebhookRuns(size));
  return folders;
}

export const search: Suite = async function* () {
  const apps = await Promise.all((await stock()).map(async (root) => (await openBench({}, root)).app));
  const perRun = [];
  for (const [index, app] of apps.entries()) {
    const began = performance.now();
    await app.cost();
    perRun.push((performance.now() - began) / SIZES[index]!);
  }
  yield { ...compared('Entering a stored run after an upgrade', perRun), target: undefined };
  for (const [name, text] of Object.entries(SEARCHES)) {
    const jobs = apps.map((app) => async () => {
      if ((await app.runs({ search: text })).length === 0) throw new Error(`"${text}" found nothing.`);
    });
    yield compared(`Searching for ${name}`, await sideBySide(41, ...jobs));
  }
  const month = lastDays(USUAL_DAYS, dayOf(Date.now()));
  yield compared('The totals of 30 days', await sideBySide(41, ...apps.map((app) => () => app.cost(month))));
  await Promise.all(apps.map((app) => app.close()));
};

export const editorSearch: Suite = async function* () {
  const [folders, probe] = [await stock(), await stallProbe()];
  yield* inEditor({ beside: [probe.extension] }, async function* (vscode) {
    const { page } = vscode;

    async function measure(): Promise<number[]> {
      await vscode.runCommand('Baton: Search Runs…');
      await page.getByText('Search by text').waitFor();
      await page.evaluate(timeUntil(`/zebra/.test(${PICKS})`, 'input'));
      await page.keyboard.insertText('zebra');
      const searching = await page.evaluate<number>('window.timing');
      await page.keyboard.press('Escape');
      await page.keyboard.press('F1');
      await vscode.enterInQuickInput('>Baton: Show Cost');
      await vscode.quickPickItem('Baton: Show Cost').waitFor();
      const opening = await timeEnter(vscode, `${CANVAS_PAGE}?.querySelector('.bar')`);
      await vscode.runCommand('View: Close All Editors');
      return [searching, opening];
    }

    const times: number[][][] = [];
    for (const folder of folders.toReversed()) {
      await vscode.openFolder(folder);
      await vscode.runCommand('Baton: Show Cost');
      const since = Date.now();
      // No run has been entered yet, as after an upgrade.
      await vscode.webview().getByRole('toolbar').waitFor({ timeout: 600_000 });
      await vscode.runCommand('View: Close All Editors');
      const rounds = [];
      for (let round = 0; round < ROUNDS; round++) rounds.push(await measure());
      times.unshift(rounds);
      if (folder === folders[0]) yield probe.longestStall('100,000 runs to enter, search and add up', since);
    }
    for (const [index, work] of ['Searching in the palette', 'Opening the Cost page'].entries())
      yield compared(
        work,
        times.map((rounds) => median(rounds.map((round) => round[index]!))),
      );
  });
};
