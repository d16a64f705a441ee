import { setTimeout as sleep } from 'node:timers/promises';
import type { Locator, Page } from 'playwright-core';
import { READING_MS } from '../../src/views/reading-time.ts';

// End-to-end tests act only through the keyboard and the mouse, and ESLint holds them to it. Playwright's `fill`,
// `selectOption` and their kin skip the events, and the redraws between them, in which a page's faults lie.

const KEY_MS = 12;
const BEAT_MS = 60;
const PAUSE_MS = 600;
const SLOW_CLICK_MS = 250;

export type Point = { x: number; y: number };

/** The moment between two movements of a hand, in which a page redraws. */
const beat = () => sleep(BEAT_MS);

/** Stops to think, for long enough that the page sends what was typed and hears back. */
export const pause = () => sleep(PAUSE_MS);

/**
 * Reads a question before answering it, since one that has just appeared or moved takes no answer. A card's buttons are
 * `aria-disabled` meanwhile, for which a click waits by itself. Toasts, trees and quick picks cannot say so.
 */
export async function readFirst(target: Locator) {
  await target.waitFor();
  await sleep(READING_MS + 400);
  await target.locator(':scope:not([aria-disabled="true"])').waitFor();
}

export const hasFocus = (target: Locator) => target.evaluate((element) => element.matches(':focus'));

/** Presses keys, such as `Control+s`, wherever the focus is. */
export async function press(page: Page, ...keys: string[]) {
  for (const key of keys) {
    await page.keyboard.press(key);
    await sleep(KEY_MS);
  }
}

/** Types key by key, wherever the focus is. `\n` is Enter, and `\t` is Tab. */
export async function type(page: Page, text: string) {
  for (const [index, part] of text.split('\t').entries()) {
    if (index > 0) await press(page, 'Tab');
    await page.keyboard.type(part, { delay: KEY_MS });
  }
}

/** Enters a text in one piece, as an input method does. It is for VS Code's own boxes, which react slowly to each key. */
export const enterAtOnce = (page: Page, text: string) => page.keyboard.insertText(text);

/** Clicks a text box, types over what it holds, and then presses `keys`. */
export async function typeInto(box: Locator, text: string, ...keys: string[]) {
  const page = box.page();
  await box.click();
  if ((await box.inputValue()) !== '') await press(page, 'ControlOrMeta+a', ...(text ? [] : ['Backspace']));
  await type(page, text);
  if (keys.length > 0) await beat();
  await press(page, ...keys);
}

/** Presses Tab, or `key`, until the focus is on `target`. */
export async function tabTo(target: Locator, key: 'Tab' | 'Shift+Tab' = 'Tab') {
  await target.waitFor();
  for (let presses = 0; !(await hasFocus(target)); presses++) {
    if (presses === 100) throw new Error(`${key} never reaches ${target}.`);
    await target.page().keyboard.press(key);
  }
}

/**
 * Opens a drop-down with a click, or with Space if it has the focus, and chooses an option by its text or its index
 * with the arrow keys and Enter.
 */
export async function chooseOption(select: Locator, option: string | RegExp | number) {
  const page = select.page();
  const options = select.locator('option');
  const text = typeof option === 'string' ? new RegExp(`^${option.replace(/[^\w\s]/g, '\\$&')}$`) : option;
  const wanted = typeof text === 'number' ? options.nth(text) : options.filter({ hasText: text }).first();
  const index = await wanted.evaluate((element: HTMLOptionElement) => element.index);
  if (await hasFocus(select)) await press(page, 'Space');
  else await select.click();
  await select.locator(':scope:open').waitFor();
  await beat();
  await press(page, 'Home', ...Array(index).fill('ArrowDown'), 'Enter');
  await beat();
}

export async function centreOf(target: Locator): Promise<Point> {
  const box = await target.boundingBox();
  return { x: box.x + box.width / 2, y: box.y + box.height / 2 };
}

/** Drags onto another element, to a point of the page, or by an offset. `midway` runs before the button is let go. */
export async function drag(
  from: Locator,
  to: Locator | Point | { dx: number; dy: number },
  midway?: () => Promise<unknown>,
) {
  const { mouse } = from.page();
  await from.hover();
  const start = await centreOf(from);
  const end = 'dx' in to ? { x: start.x + to.dx, y: start.y + to.dy } : 'x' in to ? to : await centreOf(to);
  await mouse.down();
  await beat();
  await mouse.move(end.x, end.y, { steps: 10 });
  await beat();
  await midway?.();
  await mouse.up();
}

/** Clicks whatever is under the mouse by now. */
export async function clickHere({ mouse }: Page) {
  await mouse.down();
  await mouse.up();
}

/** Two clicks at one point of the screen, whatever the first has moved there. */
export async function doubleClick(target: Locator) {
  const { mouse } = target.page();
  await target.hover();
  for (const clickCount of [1, 2]) {
    await mouse.down({ clickCount });
    await mouse.up({ clickCount });
    await beat();
  }
}

/** Two clicks at one point that are too slow to be a double click, and too quick for reading. */
export async function clickTwice(target: Locator) {
  await target.click();
  await sleep(SLOW_CLICK_MS);
  await clickHere(target.page());
}

/** Holds a key down until it has repeated for a while. */
export async function holdKey(page: Page, key: string) {
  await page.keyboard.down(key);
  await sleep(SLOW_CLICK_MS);
  for (let repeats = 0; repeats < 15; repeats++) {
    await page.keyboard.down(key);
    await beat();
  }
  await page.keyboard.up(key);
}

/** Turns the wheel over an element. A positive `pixels` goes down. */
export async function scroll(over: Locator, pixels: number) {
  await over.hover();
  await over.page().mouse.wheel(0, pixels);
  await beat();
}
