import { chmodSync, lstatSync } from 'node:fs';
import { codeOf } from '../model/errors.ts';

/** Takes away all access but the owner's. A link is left alone, since one that came with a clone may lead anywhere. */
export function makePrivate(path: string): void {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (!stats || stats.isSymbolicLink() || (stats.mode & 0o077) === 0) return;
  try {
    chmodSync(path, stats.mode & 0o700);
  } catch (error) {
    // Another user's file, or one on a disk that has no modes or is read-only, can still be read.
    if (!/^(EPERM|EACCES|EROFS|ENOTSUP|ENOENT)$/.test(codeOf(error) ?? '')) throw error;
  }
}
