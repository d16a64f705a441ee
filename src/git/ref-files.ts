import { existsSync, lstatSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { realPath, statsOf } from '../system/paths.ts';
import type { Place } from './git.ts';

/*
 * Starting git takes a hundred times as long as reading a ref's file. These answer in the usual layout, and give
 * undefined for whatever git itself must be asked: a subfolder, a reftable, a link, an unusual name.
 */

const COMMIT = /^[0-9a-f]{40}(?:[0-9a-f]{24})?$/;
const PLAIN_REF = /^refs(?:[./](?!lock\b)[\w-]+)+$/;
const LARGEST_FILE = 256 * 1024;

/** Null where there is no such file. */
function textOf(file: string): string | null | undefined {
  try {
    const stats = lstatSync(file, { throwIfNoEntry: false });
    if (!stats) return null;
    return stats.isFile() && stats.size <= LARGEST_FILE ? readFileSync(file, 'utf8').trimEnd() : undefined;
  } catch {
    return undefined;
  }
}

/** The git folder of the work tree whose top is `dir`. */
export function gitDirAt(dir: string): string | undefined {
  const entry = join(dir, '.git');
  if (statsOf(entry)?.isDirectory()) return entry;
  const link = /^gitdir: (.+)/.exec(textOf(entry) ?? '')?.[1];
  return link && resolve(realPath(dir), link);
}

function filesOf({ dir, variables }: Place): { head: string; commonDir: string } | undefined {
  const gitDir = variables?.GIT_DIR ? undefined : gitDirAt(dir);
  const head = gitDir && textOf(join(gitDir, 'HEAD'));
  if (!head) return undefined;
  const commonDir = resolve(realPath(gitDir), textOf(join(gitDir, 'commondir')) ?? '.');
  return existsSync(join(commonDir, 'reftable')) ? undefined : { head, commonDir };
}

/** Null where HEAD is detached. */
export function readHeadRef(place: Place): string | null | undefined {
  const { head = '', commonDir = '' } = filesOf(place) ?? {};
  if (COMMIT.test(head)) return null;
  const ref = head.slice('ref: '.length);
  // A branch may itself be a symbolic ref.
  return PLAIN_REF.test(ref) && !textOf(join(commonDir, ref))?.startsWith('ref:') ? ref : undefined;
}

/** The commit of `HEAD` or of a branch's full ref. Null where there is no such ref. */
export function readRef(place: Place, name: string): string | null | undefined {
  const files = filesOf(place);
  if (!files) return undefined;
  if (name === 'HEAD' && COMMIT.test(files.head)) return files.head;
  const ref = name === 'HEAD' ? files.head.slice('ref: '.length) : name;
  if (!PLAIN_REF.test(ref)) return undefined;
  // In this order, since git packs a ref before it removes the loose file.
  const loose = textOf(join(files.commonDir, ref));
  if (loose !== null) return loose && COMMIT.test(loose) ? loose : undefined;
  const packed = textOf(join(files.commonDir, 'packed-refs'));
  if (typeof packed !== 'string') return packed;
  const line = packed.split('\n').find((line) => line.endsWith(` ${ref}`));
  return line ? line.slice(0, line.indexOf(' ')) : null;
}
