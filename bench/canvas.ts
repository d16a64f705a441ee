import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import type { JsonObject } from '../src/model/json.ts';
import { diagramOf } from '../src/diagram/diagram.ts';
import { layOut } from '../src/diagram/layout.ts';
import { packageBareFlow } from './bare-flow.ts';
import { CANVAS_PAGE, inEditor, timeEnter } from './editor.ts';
import { chain, median, scratch, type Suite } from './measure.ts';
import { timeTyping } from './typing.ts';

const ROUNDS = Number(process.env.BATON_BENCH_ROUNDS ?? 5);
const FRAME_MS = 1000 / 60;
const TARGETS = new Map([
  [20, 1.5],
  [200, 1.5],
  [1000, 2],
]);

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
  yield* inEditor(
    { beside: [await packageBareFlow()], settings: { 'workbench.editorAssociations': { '*.yaml': 'baton.canvas' } } },
    async function* (vscode) {
      const { page } = vscode;

      /** From the key that opens a file to its graph on the screen. */
      async function open(file: string): Promise<number> {
        await vscode.runCommand('View: Close All Editors');
        await page.locator('iframe.webview').waitFor({ state: 'detached' });
        await page.keyboard.press('F1');
        await vscode.quickInput.fill(file);
        await vscode.quickPickItem(file).waitFor();
        return timeEnter(vscode, `${CANVAS_PAGE}?.querySelector('.react-flow__edge')`);
      }

      const pan = (): Promise<number> => vscode.webview().locator('body').evaluate<number>(PAN);

      await vscode.openFolder(folder);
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

      await open('steps1000.yaml');
      const keys = await timeTyping(vscode);
      const frame = { baseline: FRAME_MS, beside: 'a frame' };
      yield { work: 'A keystroke in the inspector, at 1,000 steps', baton: median(keys), ...frame, target: 1 };
      yield { work: 'Its 95th percentile', baton: keys[Math.floor(keys.length * 0.95)]!, ...frame };
    },
  );
};
