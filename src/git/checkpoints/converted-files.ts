import { entriesOf, git, type Place } from '../git.ts';
import { bytesOf, LARGEST_TRACKED, storeBytes, type Version } from './versions.ts';

const UNCONVERTED = ':(exclude,attr:!text !eol !crlf !filter !ident !working-tree-encoding)';
const ENTRY = /\d+ ([\da-f]+) \d\t([^\0]+)\0[^\0]*?size: (\d+)\tflags: \w+\n?/g;

/** More files than this are a checkout's convention, such as CRLF on Windows, and git can make their bytes again. */
const MOST_COPIED = 1000;

/**
 * The tracked files whose bytes are not those that git has for them, because of line ends or a filter. Git's version
 * may have lost something, so they are `toCopy`. The rest are known by their `sizes` on disk.
 */
export async function convertedFiles(
  place: Place,
  convertsAll: boolean,
  signal: AbortSignal,
): Promise<{ toCopy: string[]; sizes: [path: string, bytes: number][] }> {
  const list = (...args: string[]): Promise<string> =>
    git(place, ['ls-files', '-z', '--full-name', ...args], { signal });
  const listed = await list('--stage', '--debug', '--', '.', ...(convertsAll ? [] : [UNCONVERTED]));
  const entries = [...listed.matchAll(ENTRY)].filter(([entry]) => entry.startsWith('100'));
  if (entries.length === 0) return { toCopy: [], sizes: [] };
  const input = `${entries.map(([, id]) => id).join('\n')}\n`;
  const [stored, filtered, large] = await Promise.all([
    git(place, ['cat-file', '--buffer', '--batch-check=%(objectsize)'], { input, signal }),
    list('--', '.', ':(exclude,attr:!filter)'),
    list('--', ':(attr:filter=lfs)'),
  ]);
  const [storedSizes, inLfs] = [stored.split('\n'), new Set(entriesOf(large))];
  const sizes = entries.flatMap(([, , path, size], at): [string, number][] =>
    size === storedSizes[at] || size === '0' ? [] : [[path!, Number(size)]],
  );
  const copiable = (paths: string[]): string[] => {
    const small = paths.filter((path) => !inLfs.has(path));
    return small.length > MOST_COPIED ? [] : small;
  };
  return { toCopy: [...copiable(entriesOf(filtered)), ...copiable(sizes.map(([path]) => path))], sizes };
}

/** The bytes that a converted file had, made again from git's version. `size` tells whether that came out right. */
export async function checkedOut(
  place: Place,
  store: Place,
  path: string,
  { id, mode }: Version,
  size: number,
): Promise<Version> {
  if (size <= LARGEST_TRACKED) {
    const bytes = await bytesOf(place, id, ['--filters', `--path=${path}`]).catch(() => Buffer.alloc(0));
    const withCrlf = (): Buffer => Buffer.from(bytes.toString('latin1').replace(/\r?\n/g, '\r\n'), 'latin1');
    const made = bytes.length === size ? bytes : withCrlf();
    if (made.length === size) return { id: await storeBytes(store, made), mode };
  }
  return { id: await storeBytes(store, `Not recorded: ${size} bytes.\n`), mode, unrecorded: true };
}
