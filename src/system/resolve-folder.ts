import { homedir } from 'node:os';
import { resolve } from 'node:path';

/** A folder as a setting names it: absolute, from `root`, or from the home folder after `~`. */
export function resolveFolder(folder: string, root: string, env: NodeJS.ProcessEnv): string {
  return resolve(
    root,
    folder.replace(/^~(?=$|[\\/])/, () => env.HOME ?? homedir()),
  );
}
