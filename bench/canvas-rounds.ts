import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { inEditor } from './editor.ts';
import { scratch, type Suite } from './measure.ts';

const [FEW, MANY] = [1000, 10_000];
/** The first is only to warm the editor up. */
const SIZES = [10, FEW, MANY];

const workflowOf = (max: number): object => ({
  steps: [
    {
      id: 'again',
      type: 'repeat',
      max,
      runSteps: [{ id: 'read', type: 'file', action: 'read', path: "{{previous.read.content ?? 'self'}}" }],
    },
  ],
});

export const canvasRounds: Suite = async function* () {
  const folder = scratch();
  const workflows = join(folder, '.opencode/workflows');
  mkdirSync(workflows, { recursive: true });
  writeFileSync(join(folder, 'self'), 'self');
  for (const size of SIZES) writeFileSync(join(workflows, `r${size}x.yaml`), stringify(workflowOf(size)));
  yield* inEditor({}, async function* (vscode) {
    const { page } = vscode;
    const canvas = vscode.webview();
    await vscode.openFolder(folder);
    await vscode.openViewContainer('Baton');
    const session = await page.context().newCDPSession(page);
    await session.send('Performance.enable', { timeDomain: 'threadTicks' });

    async function metric(wanted: string): Promise<number> {
      const { metrics } = await session.send('Performance.getMetrics');
      return metrics.find(({ name }) => name === wanted)!.value;
    }
    async function busyMs(work: () => Promise<unknown>): Promise<number> {
      const before = await metric('TaskDuration');
      await work();
      return 1000 * ((await metric('TaskDuration')) - before);
    }
    async function heapMb(): Promise<number> {
      await session.send('HeapProfiler.collectGarbage');
      return (await metric('JSHeapUsedSize')) / 1e6;
    }

    async function measure(size: number): Promise<Record<string, number>> {
      const completed = (): Promise<void> =>
        canvas.locator('[data-step="again"][data-status="completed"]').waitFor({ timeout: 300_000 });
      await vscode.runCommand('View: Close All Editors');
      await vscode.treeItem(`r${size}x`).first().click();
      await canvas.locator('[data-step="again"]').waitFor();
      const before = await heapMb();
      const following = await busyMs(async () => {
        await canvas.getByRole('button', { name: 'Run', exact: true }).click();
        await completed();
      });
      const memory = (await heapMb()) - before;
      const picking = await busyMs(async () => {
        for (let round = 0; round < 5; round++) await canvas.getByRole('button', { name: 'Earlier round' }).click();
      });
      await vscode.runCommand('View: Close All Editors');
      const opening = await busyMs(async () => {
        await page.getByRole('tree', { name: 'Runs' }).getByText(`r${size}x`).click();
        await completed();
      });
      return { 'Following a run': following, 'Opening a run': opening, 'Picking five rounds': picking, Memory: memory };
    }

    const costs = new Map<number, Record<string, number>>();
    for (const size of SIZES) costs.set(size, await measure(size));
    for (const [work, baton] of Object.entries(costs.get(MANY)!))
      yield {
        work: `${work}, with 10,000 rounds`,
        baton,
        baseline: costs.get(FEW)![work]!,
        beside: '1,000 rounds',
        unit: work === 'Memory' ? 'MB' : 'ms',
        target: 12,
      };
  });
};
