import { setTimeout as sleep } from 'node:timers/promises';
import type { Editor } from './editor.ts';

const KEY_MS = 80;
/** Every pause is long enough to send the text, so the next keys meet the redraw that follows. */
const PAUSES_MS = [0, 0, 300, 0, 0, 500, 0, 0, 1100];
const WORDS = 'tar --create --gzip --file release.tgz dist docs README.md LICENSE && ls -l release.tgz'.split(' ');

/** Collects the time from each key to the end of the frame that shows it. */
const WATCH = `void addEventListener('keydown', ({ timeStamp }) => {
  requestAnimationFrame(() => scheduler.postTask(() => (window.keyTimes ??= []).push(performance.now() - timeStamp), { priority: 'user-blocking' }));
}, true)`;

/** Types into a step's command on the open canvas, and gives the times of the keys, sorted. */
export async function timeTyping(vscode: Editor): Promise<number[]> {
  const { keyboard } = vscode.page;
  const canvas = vscode.webview();
  await canvas.locator('[data-step="s1"]').click();
  await canvas.getByRole('textbox', { name: 'Command', exact: true }).click();
  await keyboard.insertText(' {{steps.s0.stdout}} && ');
  await sleep(3000);
  await canvas.locator('body').evaluate(WATCH);
  for (const [index, word] of [...WORDS, ...WORDS].entries()) {
    await keyboard.type(`${word} `, { delay: KEY_MS });
    await sleep(PAUSES_MS[index % PAUSES_MS.length]);
  }
  const times = await canvas.locator('body').evaluate<number[]>('window.keyTimes');
  await keyboard.press('Control+s');
  await vscode.page.locator('.tab.dirty').waitFor({ state: 'detached' });
  return times.sort((one, other) => one - other);
}
