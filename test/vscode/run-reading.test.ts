import { expect, test } from 'vitest';
import { readLog } from '../../src/effects/run-files.ts';
import { costWords } from '../../src/views/loop-view.ts';
import { templateOf } from '../../src/views/output-page.ts';
import { searchLog } from '../../src/vscode/canvas/search-log.ts';
import { workspace } from '../support/workspace.ts';

const CHUNK = 256 * 1024;

function searchIn(text, query, from = 0) {
  const file = workspace().write('log', text);
  return searchLog(async (at) => readLog(file, at), query, from);
}

test('a search finds a line at its byte offset, through colours, letter case and the cut between chunks', async () => {
  const before = 'é\n'.repeat(Math.floor(CHUNK / 3) - 1);
  const text = `${before}a \u001b[31mRed\u001b[0m needle\nend`;
  const size = Buffer.byteLength(text);
  const lines = [{ offset: Buffer.byteLength(before), text: 'a Red needle' }];
  expect(await searchIn(text, 'red NEEDLE')).toEqual({ lines, end: size, size });
});

test('a match across the cut in a very long line is found', async () => {
  const { lines } = await searchIn(`${'x'.repeat(CHUNK - 3)}needle${'x'.repeat(CHUNK)}`, 'needle');
  expect(lines.map(({ text }) => text.replaceAll('x', ''))).toEqual(['needle']);
});

test('a search that stops early says where, and can go on from there', async () => {
  const text = 'hit\n'.repeat(250);
  expect(await searchIn(text, 'hit')).toMatchObject({ end: 800, size: 1000, lines: { length: 200 } });
  expect(await searchIn(text, 'hit', 800)).toMatchObject({ end: 1000, lines: { length: 50 } });
});

test('a large output is read a page at a time, and the template of any part reads that part', async () => {
  const ws = workspace();
  const path = ['result', 'odd "key".x', 0, 'a-b'];
  const script = `return { 'odd "key".x': [{ 'a-b': 'found' }], rows: Array(5000).fill('y'.repeat(300)) };`;
  ws.define('big', [
    { id: 'make-it', type: 'eval', script },
    { id: 'use', type: 'shell', command: `printf %s ${templateOf('steps', ['make-it', ...path])}` },
  ]);
  const app = await ws.open();
  const { runId, steps } = await app.settled(await app.start({ workflow: 'big', source: 'cli' }));
  expect(steps.use.output.stdout).toBe('found');
  const page = await app.peek(runId, 'make-it', ['result', 'rows'], 4850);
  expect(page).toMatchObject({ size: 5000, entries: { length: 100 } });
  expect(page.entries[0]).toEqual([4850, { kind: 'text', text: 'y'.repeat(200), size: 300 }]);
  expect(await app.peek(runId, 'make-it', ['nothing'], 0)).toBeUndefined();
});

test("a loop's cost is not said to be within a bound that it has passed", () => {
  const words = [1, 3].map((cost) => costWords(cost, { maxCost: 2 }));
  expect([...words, costWords(3, {})]).toEqual(['$1.00 of $2.00', '$3.00, past $2.00', '$3.00']);
});
