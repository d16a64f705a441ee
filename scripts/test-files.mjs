import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { root } from './paths.mjs';

const folder = path.join(root, 'test');

const testFiles = () =>
  readdirSync(folder, { recursive: true })
    .filter((name) => name.endsWith('.test.ts'))
    .map((name) => path.join(folder, name));

/** The helpers that start a server, an editor or the built CLI. */
const SLOW_HELPER = /\/support\/(cli|free-port|http-server|mcp|model|opencode|temporal|vscode[\w-]*)\.ts$/;

/** Whether `file` imports a slow helper, directly or through other files of `test/`. */
function isSlow(file, seen = new Set()) {
  if (seen.has(file) || !file.startsWith(folder)) return false;
  seen.add(file);
  const imports = [...readFileSync(file, 'utf8').matchAll(/^(?:import|}).* from '(\.[^']+)';$/gm)].map(([, to]) => to);
  return imports.some((to) => SLOW_HELPER.test(to) || isSlow(path.resolve(path.dirname(file), to), seen));
}

export const quickFiles = () => testFiles().filter((file) => !isSlow(file));

/** The files that do more under the soak. */
export const soakFiles = () =>
  testFiles().filter((file) => /\b(isSoak|BATON_TEST_RUNS)\b/.test(readFileSync(file, 'utf8')));
