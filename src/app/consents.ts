import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { realPath } from '../effects/real-path.ts';

const hash = (text: string): string => createHash('sha256').update(text).digest('hex');

/**
 * The files that this user has allowed to act by themselves, each as it was then. Every consent is a file of its own,
 * so that windows need no lock, and one that is cut short only counts as not given.
 */
export interface Consents {
  has(file: string, text: string): boolean;
  give(file: string, text: string): void;
}

export function consentsIn(home: string): Consents {
  // A window may have opened the folder through a link that an agent's process does not know of.
  const placeOf = (file: string): string => join(realPath(dirname(file)), basename(file));
  const recordOf = (file: string): string => join(home, 'consents', hash(placeOf(file)));
  return {
    has: (file, text) =>
      existsSync(recordOf(file)) && readFileSync(recordOf(file), 'utf8') === `${hash(text)} ${placeOf(file)}`,
    give(file, text) {
      mkdirSync(dirname(recordOf(file)), { recursive: true, mode: 0o700 });
      writeFileSync(recordOf(file), `${hash(text)} ${placeOf(file)}`);
    },
  };
}
