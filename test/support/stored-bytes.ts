import { spawnSync } from 'node:child_process';

/**
 * The names of the files that Baton has stored, for the workspace or in its home, which hold one of these texts.
 * Another process looks, since closing a database's file here would drop this process's locks on it.
 */
export function filesWith(ws, ...texts) {
  const patterns = texts.flatMap((text) => ['-e', text]);
  const folders = [ws.stored(), ws.env.BATON_HOME];
  const { stdout, stderr } = spawnSync('grep', ['-rlaF', ...patterns, ...folders], { encoding: 'utf8' });
  return stdout + stderr;
}
