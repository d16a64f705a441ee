import { afterAll, beforeAll, expect, test } from 'vitest';
import { editorForFile } from '../support/vscode.ts';
import { workspace } from '../support/workspace.ts';

const TEXT = `triggers:
  - { event: file.save, pattern: 'src/**/*.ts' }
  - { schedule: { type: weekly, day: monday, at: '09:30' } }
steps:
  - { id: fetch, type: shell, command: git fetch, retry: { attempts: 3 } }
  - { id: build, type: shell, command: make }
  - id: lint
    type: iterator
    after: [fetch]
    items: [api, web]
    runSteps:
      - { id: check, type: shell, command: 'echo {{inputs.item}}' }
  - { id: gate, type: suspend, after: [build, lint], message: Ship it?, condition: '{{true}}' }
  - { id: ship, type: shell, command: 'echo {{steps.fetch.stdout}}' }
finally:
  - { id: clean, type: shell, command: make clean }
`;

const ws = workspace({}, {}, afterAll);
ws.define('weekly', TEXT);
const many = Array.from({ length: 5000 }, (_, n) => `  - { id: s${n}, type: shell, command: make }\n`);
ws.define('long', `steps:\n${many.join('')}`);
const vscode = editorForFile({ workspace: ws.root });

const node = (id) => vscode.webview().locator(`.react-flow__node[data-id="${id}"]`);

beforeAll(() => vscode.openViewContainer('Baton'));

test('an edit touches only the nodes that changed, until the graph is tidied', async () => {
  await vscode.treeItem('weekly').first().click();
  await node('#start').getByText('monday 09:30').waitFor();
  const tidy = vscode.webview().getByRole('button', { name: /^Tidy/ });
  const nodes = vscode.webview().locator('.react-flow__nodes');
  await vscode.screenshot('drawing-fresh');
  await nodes.evaluate((all) => {
    const touched = (all.touched = new Set());
    new MutationObserver((changes) => {
      for (const { target } of changes)
        touched.add((target.closest ? target : target.parentElement)?.closest('.react-flow__node')?.dataset.id);
    }).observe(all, { subtree: true, attributes: true, characterData: true, childList: true });
  });

  const inserted = '  - { id: pack, type: shell, command: make dist }\n  - { id: ship';
  ws.define('weekly', TEXT.replace('git fetch', 'git pull').replace('  - { id: ship', inserted));
  await node('pack').waitFor();
  const touched = await nodes.evaluate((all) => [...all.touched]);
  expect(touched.filter((id) => id && id !== 'pack')).toEqual(['fetch']);
  await vscode.screenshot('drawing-edited');

  await tidy.click();
  const left = async (id) => (await node(id).boundingBox()).x;
  await expect.poll(async () => (await left('pack')) - (await left('gate'))).toBe(0);
  await expect.poll(() => tidy.isDisabled()).toBe(true);
});

test('5,000 steps open at their head, large enough to read', async () => {
  await vscode.runCommand('View: Close All Editors');
  await vscode.treeItem('long').first().click();
  await expect.poll(async () => (await node('s0').boundingBox()).width).toBeGreaterThan(150);
  expect(await vscode.webview().locator('.react-flow__node').count()).toBeLessThan(20);
});
