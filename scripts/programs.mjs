import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import path from 'node:path';
import { root } from './paths.mjs';

const SUFFIXES = process.platform === 'win32' ? ['.exe', '.cmd'] : [''];

/** The path of the first of `names` that is on PATH. */
export function findProgram(...names) {
  const folders = (process.env.PATH ?? '').split(path.delimiter);
  return names
    .flatMap((name) => folders.flatMap((folder) => SUFFIXES.map((suffix) => path.join(folder, name + suffix))))
    .find((file) => existsSync(file));
}

/** Runs a program on this terminal, and rejects unless it succeeds. */
export async function run(program, args, options = {}) {
  const settings = { cwd: root, stdio: 'inherit', ...options };
  // Windows starts a .cmd file only through its shell.
  const child = program.endsWith('.cmd')
    ? spawn([program, ...args].map((word) => `"${word}"`).join(' '), { ...settings, shell: true })
    : spawn(program, args, settings);
  const [code, signal] = await once(child, 'exit');
  if (code !== 0)
    throw new Error(`${path.basename(program)} ${args.join(' ')} ended with ${signal ?? `code ${code}`}.`);
}

export const npm = (args, options) => run(findProgram('npm'), args, options);
