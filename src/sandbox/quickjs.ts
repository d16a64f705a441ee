import variant from '@jitl/quickjs-wasmfile-release-sync';
import {
  newQuickJSWASMModuleFromVariant,
  newVariant,
  type QuickJSContext,
  type QuickJSHandle,
} from 'quickjs-emscripten-core';
import { limits } from '../model/limits.ts';
import { endingOf, SCRIPT_FILE } from './faults.ts';
import { REPORTED_MARK, runPrelude, TRACKER } from './prelude.ts';
import type { Fault } from './protocol.ts';
import WATCH_REJECTIONS from './rejections.embedded.js?raw';

const PAGE_BYTES = 64 * 1024;
const FIRST_BYTES = 16 * 1024 * 1024;
const STACK_BYTES = 2 * 1024 * 1024;

/** TypeScript declares this only for browsers. */
declare const WebAssembly: {
  Memory: new (pages: { initial: number; maximum: number }) => { buffer: ArrayBuffer; grow(pages: number): number };
};

/** QuickJS's own limit cannot see the size of a block in WebAssembly, so the memory itself is what is bounded. */
class BoundedMemory extends WebAssembly.Memory {
  exhausted = false;

  override grow(pages: number): number {
    this.exhausted = true;
    const before = super.grow(pages);
    this.exhausted = false;
    return before;
  }
}

export interface QuickJS {
  /** A context with a runtime of its own, so that it shares nothing with any other. */
  newContext(): QuickJSContext;
  isOutOfMemory(): boolean;
  /** WebAssembly never gives memory back, so only the end of the thread frees it. */
  hasGrownLarge(): boolean;
}

export async function loadQuickJS(): Promise<QuickJS> {
  const memory = new BoundedMemory({ initial: FIRST_BYTES / PAGE_BYTES, maximum: limits.sandboxBytes / PAGE_BYTES });
  // An abort is thrown as well as printed, and the host's stderr is the user's terminal.
  const emscriptenModule = { wasmMemory: memory, printErr: (): void => undefined };
  const module = await newQuickJSWASMModuleFromVariant(newVariant(variant, { emscriptenModule }));
  return {
    newContext() {
      const context = module.newContext();
      context.runtime.setMaxStackSize(STACK_BYTES);
      return context;
    },
    isOutOfMemory: () => memory.exhausted,
    hasGrownLarge: () => memory.exhausted || memory.buffer.byteLength > 4 * FIRST_BYTES,
  };
}

/** Only a script that may make promises of its own pays for the watch on unhandled rejections. */
function watched(context: QuickJSContext, source: string, body: QuickJSHandle): QuickJSHandle {
  if (!/\b(async|Promise)\b|\.\s*(then|catch|finally)\b/.test(source)) return body;
  return body.consume(() => runPrelude(context, WATCH_REJECTIONS, body, TRACKER, REPORTED_MARK));
}

/** Makes an async function of a user's text. */
export function compile(context: QuickJSContext, body: string): QuickJSHandle | { fault: Fault } {
  const made = context.evalCode(`(async function () { 'use strict';\n${body}\n})`, SCRIPT_FILE, { type: 'global' });
  if (!made.error) return watched(context, body, made.value);
  const { name, message, stack } = made.error.consume((error) => context.dump(error) as Error);
  return endingOf('threw', `${name}: ${message}`, stack ?? '');
}
