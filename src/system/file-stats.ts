import { statSync, type Stats } from 'node:fs';

/** Undefined for whatever cannot be reached, such as a link that leads to itself. */
export function statsOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}
