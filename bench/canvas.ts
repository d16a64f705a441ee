import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { packageExtension } from '../scripts/vsix.mjs';
import type { JsonObject } from '../src/model/json.ts';
import { openBrowser } from '../test/support/vscode-browser.ts';
import { startServer } from '../test/support/vscode-server.ts';
import { workbench } from '../test/support/vscode-workbench.ts';
import { diagramOf } from '../src/diagram/diagram.ts';
import { layOut } from '../src/diagram/layout.ts';
import { packageBareFlow } from './bare-flow.ts';
import { chain, median, scratch, type Suite } from './measure.ts';

const ROUNDS = Number(process.env.BATON_BENCH_ROUNDS ?? 5);
const TARGETS = new Map([
  [20, 1.5],
  [200, 1.5],
  [1000, 2],
]);

/** Gives the time from the next key to the first frame that has edges. A webview is a frame inside a frame. */
const WATCH = `void (window.opening = new Promise((resolve, reject) => addEventListener('keydown', ({ timeStamp }) => {
  const timer = setInterval(() => {
    if (performance.now() - timeStamp > 30000) reject(new Error('No graph was drawn.'));
    const page = document.querySelector('iframe.webview')?.contentDocument?.querySelector('#active-frame')?.contentDocument;
    if (!page?.querySelector('.react-flow__edge')) return;
    clearInterval(timer);
    requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - timeStamp)));
  }, 4);
}, { once: true, capture: true })))`;

/** Scrolls once a frame, and gives the mean time of a frame. */
export const PAN = `(async () => {
  const pane = document.querySelector('.react-flow__pane');
  const start = performance.now();
  for (let frame = 0; frame < 60; frame++) {
    pane.dispatchEvent(new WheelEvent('wheel', { deltaY: 30, bubbles: true, cancelable: true, view: window }));
    await new Promise(requestAnimationFrame);
  }
  return (performance.now() - start) / 60;
})()`;

/** Diamonds, one under the other. */
function workflowOf(size: number): JsonObject {
  const afters = (n: number): number[] => [[n - 1], [n - 1], [n - 2], [n - 2, n - 1]][n % 4]!.filter((m) => m >= 0);
  return { steps: chain(size, (n) => ({ type: 'shell', command: `echo ${n}`, after: afters(n).map((m) => `s${m}`) })) };
}

/** The same boxes in the same places, seen through the same view, in React Flow's own nodes and edges. */
function bareProps(size: number, transform: string): unknown {
  const diagram = diagramOf(workflowOf(size));
  layOut(diagram, undefined);
  const [x, y, zoom] = transform.match(/-?[\d.]+/g)!.map(Number);
  return {
    defaultViewport: { x, y, zoom },
    onlyRenderVisibleElements: size > 150,
    defaultEdges: diagram.links.map(({ id, source, target }) => ({ id, source, target })),
    defaultNodes: diagram.boxes.map(({ id, x, y, width, height }) => ({
      id,
      position: { x, y },
      width,
      height,
      data: { label: id },
    })),
  };
}

export const canvas: Suite = async function* () {
  const folder = scratch();
  const workflows = join(folder, '.opencode/workflows');
  mkdirSync(workflows, { recursive: true });
  for (const size of TARGETS.keys()) {
    writeFileSync(join(workflows, `steps${size}.yaml`), stringify(workflowOf(size)));
    writeFileSync(join(folder, `bare${size}.flow`), '');
  }
  const server = await startServer({
    vsix: [await packageExtension(), await packageBareFlow()],
    settings: { 'workbench.editorAssociations': { '*.yaml': 'baton.canvas' } },
  });
  const { browser, page } = await openBrowser();
  const vscode = workbench(page);

  /** From the key that opens a file to its graph on the screen. */
  async function open(file: string): Promise<number> {
    await vscode.runCommand('View: Close All Editors');
    await page.locator('iframe.webview').waitFor({ state: 'detached' });
    await page.keyboard.press('F1');
    await vscode.quickInput.fill(file);
    await vscode.quickPickItem(file).waitFor();
    await page.evaluate(WATCH);
    await page.keyboard.press('Enter');
    return page.evaluate<number>('window.opening');
  }

  const pan = (): Promise<number> => vscode.webview().locator('body').evaluate<number>(PAN);

  try {
    await page.goto(`${server.url}/?folder=${encodeURIComponent(folder)}`);
    await vscode.openViewContainer('Baton');
    await vscode.treeItem('steps20').first().waitFor();
    for (const [size, target] of TARGETS) {
      const files = [`steps${size}.yaml`, `bare${size}.flow`];
      await open(files[0]!);
      const view = await vscode.webview().locator('.react-flow__viewport').getAttribute('style');
      writeFileSync(join(folder, files[1]!), JSON.stringify(bareProps(size, view!)));
      await open(files[1]!);
      const times = files.map(() => ({ opening: [] as number[], panning: [] as number[] }));
      for (let round = 0; round < ROUNDS; round++)
        for (const [index, file] of files.entries()) {
          times[index]!.opening.push(await open(file));
          if (size === 1000) times[index]!.panning.push(await pan());
        }
      const row = (job: 'opening' | 'panning') => ({
        baton: median(times[0]![job]),
        baseline: median(times[1]![job]),
        beside: 'bare React Flow',
      });
      yield { work: `Opening ${size.toLocaleString('en')} steps`, ...row('opening'), target };
      if (size === 1000) yield { work: 'A frame of panning 1,000 steps', ...row('panning'), target: 1.2 };
    }
  } catch (error) {
    await vscode.screenshot('failed-bench-canvas');
    throw error;
  } finally {
    await browser.close();
    await server.stop();
  }
};
