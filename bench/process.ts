import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import type { Readable } from 'node:stream';

const TELL_PEAK = `data:text/javascript,import{writeSync}from'node:fs';process.on('exit',()=>writeSync(3,''+process.resourceUsage().maxRSS))`;

/** Runs a Node script to its end in a workspace, and gives the most memory that it held. */
export async function peakMegabytes(
  [script, ...args]: string[],
  { root, env }: { root: string; env: NodeJS.ProcessEnv },
  node = process.execPath,
): Promise<number> {
  const child = spawn(node, ['--import', TELL_PEAK, resolve(script!), ...args], {
    cwd: root,
    env,
    stdio: ['ignore', 'ignore', 'ignore', 'pipe'],
  });
  const [kilobytes] = await Promise.all([text(child.stdio[3] as Readable), once(child, 'exit')]);
  if (child.exitCode !== 0) throw new Error(`${script} ${args.join(' ')} exited with ${child.exitCode}`);
  return Number(kilobytes) / 1024;
}
