import { randomUUID } from 'node:crypto';
import { posix } from 'node:path';
import * as vscode from 'vscode';
import type { HeldText } from './protocol.ts';

const PREFIX = 'heldTyping.';

interface Held {
  file: string;
  texts: HeldText[];
}

async function handBack(state: vscode.Memento, key: string): Promise<void> {
  const held = state.get<Held>(key);
  if (!held) return;
  const content = held.texts.map(({ text }) => text).join('\n\n');
  await vscode.window.showTextDocument(await vscode.workspace.openTextDocument({ content }), { preview: false });
  const steps = [...new Set(held.texts.map(({ step }) => `"${step}"`))].join(', ');
  void vscode.window.showWarningMessage(
    `The canvas closed before what you typed in ${steps} could go into ${held.file}. It is kept in a new editor.`,
  );
  await state.update(key, undefined);
}

/** For the canvases that went with the window. */
export function handBackHeldTyping(state: vscode.Memento): void {
  for (const key of state.keys()) if (key.startsWith(PREFIX)) void handBack(state, key);
}

/**
 * Keeps what one canvas cannot write yet, and opens it as an unsaved text if the canvas closes first. VS Code asks about
 * a tab only if its document is dirty, and a dirty document would not take the mended file from the disk.
 */
export class HeldTyping implements vscode.Disposable {
  readonly #key = PREFIX + randomUUID();
  readonly #state: vscode.Memento;
  readonly #file: string;

  constructor(state: vscode.Memento, { path }: vscode.Uri) {
    [this.#state, this.#file] = [state, posix.basename(path)];
  }

  async hold(texts: HeldText[]): Promise<void> {
    await this.#state.update(this.#key, texts.length > 0 ? { file: this.#file, texts } : undefined);
  }

  dispose(): void {
    void handBack(this.#state, this.#key);
  }
}
