import {
  constants,
  existsSync,
  lstatSync,
  readlinkSync,
  realpathSync,
  statSync,
  type Dirent,
  type Stats,
} from 'node:fs';
import { copyFile, mkdir, readdir, readFile, symlink, writeFile } from 'node:fs/promises';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { codeOf } from '../model/errors.ts';
import { hoistedDependencies } from './hoisted-dependencies.ts';

/** A folder, by its real path, and where its copy is. A `linked` one is copied because a link leads to it. */
export type Counterpart = { from: string; to: string; linked?: true };

const isWithin = (folder: string, path: string): boolean => `${path}${sep}`.startsWith(join(folder, sep));

/** Where a link leads among the copies, or else the real path outside them. A link to nothing, or to all, has neither. */
export function leadOf(link: string, copies: Counterpart[]): { inside?: string; outside?: string } {
  const copyOf = (path: string): string | undefined => {
    const copy = copies.find(({ from }) => isWithin(from, path));
    return copy && join(copy.to, relative(copy.from, path));
  };
  const named = lstatSync(link).isSymbolicLink() ? copyOf(resolve(dirname(link), readlinkSync(link))) : undefined;
  if (named || !existsSync(link)) return { inside: named };
  const real = realpathSync(link);
  const inside = copyOf(real);
  const leadsUp = copies.some(({ from, linked }) => isWithin(real, from) && (!linked || isWithin(from, link)));
  return inside || leadsUp ? { inside } : { outside: real };
}

/** What a folder that is, or is installed in, a linked package needs from above that. Each is treated as a link. */
export function hoistedFor(folder: string, copies: Counterpart[]): ReturnType<typeof hoistedDependencies> {
  const top = copies.find(({ from, linked }) => linked && isWithin(from, folder));
  return top ? hoistedDependencies(folder, top.from) : [];
}

/** pnpm's launchers name the folder that they were installed in. They know their own as `basedir`, or `%~dp0`. */
async function copyLauncher(from: string, to: string, top: Counterpart): Promise<void> {
  const text = await readFile(from, 'latin1');
  const own = text.includes('basedir=') ? '$basedir' : text.includes('%~dp0') && '%~dp0';
  const installed = Buffer.from(join(top.from, sep)).toString('latin1');
  const moved = own ? text.split(installed).join([own, relative(dirname(to), top.to), ''].join(sep)) : text;
  await writeFile(to, moved, { encoding: 'latin1', mode: statSync(from).mode });
}

async function copyLink(from: string, to: string, copies: Counterpart[]): Promise<void> {
  const { inside, outside } = leadOf(from, copies);
  if (outside) {
    // The list is shared, so a package that several others need is copied once, and loaded once.
    copies.unshift({ from: outside, to, linked: true });
    return copyEntry(outside, to, statSync(outside), copies);
  }
  if (!inside) return;
  if (process.platform !== 'win32') return symlink(relative(dirname(to), inside) || '.', to);
  // Windows lets few users make links, but anyone a junction to a folder.
  return statSync(from).isDirectory() ? symlink(inside, to, 'junction') : copyFile(from, to);
}

async function copyHoisted(from: string, to: string, copies: Counterpart[]): Promise<void> {
  for (const { name, path } of hoistedFor(from, copies)) {
    const place = join(to, 'node_modules', name);
    const isLink = (folder: string): boolean => !!lstatSync(folder, { throwIfNoEntry: false })?.isSymbolicLink();
    if ([join(to, 'node_modules'), dirname(place), place].some(isLink)) continue;
    await mkdir(dirname(place), { recursive: true });
    await copyLink(path, place, copies);
  }
}

async function copyEntry(from: string, to: string, kind: Dirent | Stats, copies: Counterpart[]): Promise<void> {
  try {
    if (kind.isSymbolicLink()) await copyLink(from, to, copies);
    else if (kind.isDirectory()) {
      const [entries] = await Promise.all([readdir(from, { withFileTypes: true }), mkdir(to)]);
      const copying = entries
        .filter(({ name }) => name !== '.git')
        .map((entry) => copyEntry(from + sep + entry.name, to + sep + entry.name, entry, copies));
      // No write may be under way once this has failed.
      await Promise.allSettled(copying);
      await Promise.all(copying);
      await copyHoisted(from, to, copies);
    } else if (kind.isFile() && basename(dirname(from)) === '.bin') await copyLauncher(from, to, copies.at(-1)!);
    // Without EXCL the new file is truncated first, and ext4 then writes it out as it is closed.
    else if (kind.isFile()) await copyFile(from, to, constants.COPYFILE_FICLONE | constants.COPYFILE_EXCL);
  } catch (error) {
    // An install may be under way in the original.
    if (codeOf(error) !== 'ENOENT') throw error;
  }
}

/**
 * Copies a file or folder so that no write to the copy can reach the original. A link into one of `copies`, of which
 * the outermost is last, leads to its counterpart, and any other is replaced by a copy of what it leads to, with
 * the packages that it depends on.
 */
export async function copyApart(from: string, to: string, copies: Counterpart[]): Promise<void> {
  const kind = lstatSync(from, { throwIfNoEntry: false });
  await mkdir(dirname(to), { recursive: true });
  if (kind) await copyEntry(from, to, kind, [...copies]);
}
