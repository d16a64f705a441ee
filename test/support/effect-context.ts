import { randomUUID } from 'node:crypto';
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';

/** An empty workspace with an awkward name, inside a folder of its own, for as long as the test runs. */
export function emptyRoot() {
  const outside = realpathSync(mkdtempSync(join(tmpdir(), 'baton-effect-')));
  onTestFinished(() => rmSync(outside, { recursive: true }));
  const root = join(outside, 'my проект 日本');
  mkdirSync(root);
  return root;
}

/** What an effect is given, keeping its log and its note in view. */
export function effectContext(root, programs = {}) {
  const controller = new AbortController();
  const context = {
    host: { root, env: { ...process.env }, programs, bounds: { processes: Infinity, outputBytes: Infinity } },
    workspace: root,
    dir: root,
    runId: randomUUID(),
    key: 'main/step',
    signal: controller.signal,
    abort: () => controller.abort(new Error('stopped')),
    log: '',
    handle: {},
    openLog: () => (text) => void (context.log += text),
    note: (handle) => void (context.handle = handle),
    hold: (hold) => void (context.held = hold),
    capture() {
      let all = '';
      return { write: (text) => void (all += text), end: () => all };
    },
  };
  return context;
}
