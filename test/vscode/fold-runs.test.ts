import { expect, test } from 'vitest';
import { foldedHistory } from '../../src/vscode/views/fold-runs.ts';

/** Each word is a run, newest first. A file trigger started those in capitals. */
async function fold(words, limit) {
  const runs = words.map((word, index) => ({
    runId: `${index}`,
    workflowId: word.toLowerCase(),
    source: word === word.toLowerCase() ? 'editor' : 'file',
  }));
  let reads = 0;
  const { rows, more } = await foldedHistory(async ({ limit, before = -1 }) => {
    reads++;
    return runs.slice(Number(before) + 1).slice(0, limit);
  }, limit);
  return { rows: rows.map(({ run, earlier }) => `${run.workflowId}+${earlier.length}`).join(' '), more, reads };
}

test("only a file trigger's runs fold, each workflow's under its latest", async () => {
  const { rows, more } = await fold('LINT ship FORMAT LINT ship lint LINT FORMAT'.split(' '), 50);
  expect([rows, more]).toEqual(['lint+2 ship+0 format+1 ship+0 lint+0', false]);
});

test('many saves do not push other runs off the page', async () => {
  expect(await fold([...Array(20).fill('LINT'), 'a', 'b'], 3)).toMatchObject({ rows: 'lint+19 a+0 b+0', more: false });
});

test('a history with nothing to fold is read once, and one that only folds is not read to its end', async () => {
  expect(await fold(['a', 'b', 'c', 'd'], 3)).toEqual({ rows: 'a+0 b+0 c+0', more: true, reads: 1 });
  expect(await fold(Array(1000).fill('LINT'), 3)).toMatchObject({ more: true, reads: 10 });
});
