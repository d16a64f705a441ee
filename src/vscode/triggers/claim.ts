import { mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import * as vscode from 'vscode';
import { codeOf } from '../../model/errors.ts';

const HEAD_START_MS = 500;
const HOLD_MS = 60_000;

/** Elects one of the windows that claim the same name, and prefers the focused one. True only in the winner. */
export async function claim(folder: string, name: string): Promise<boolean> {
  if (!vscode.window.state.focused) await delay(HEAD_START_MS);
  const file = join(folder, `claim-${encodeURIComponent(name)}`);
  try {
    await mkdir(folder, { recursive: true });
    await writeFile(file, '', { flag: 'wx' });
  } catch (error) {
    return codeOf(error) !== 'EEXIST';
  }
  setTimeout(() => void rm(file).catch(() => undefined), HOLD_MS).unref();
  return true;
}
