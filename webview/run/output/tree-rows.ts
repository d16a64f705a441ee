import type { Path } from '../../../src/model/json.ts';
import type { Peek } from '../../../src/views/output-page.ts';

export interface Row {
  id: string;
  path: Path;
  value: Peek;
  /** Undefined where the row already shows all that there is. */
  expanded?: boolean;
  /** The row stands for the entries of `path` from this one on, which are not read yet. */
  from?: number;
}

export const idOf = (path: Path): string => JSON.stringify(path);

const SHORT = 28;

function opens(value: Peek): boolean {
  if (value.kind === 'text') return value.size > SHORT || value.text.trimEnd().includes('\n');
  return value.kind !== 'plain' && value.size > 0;
}

/** The rows under `path`, given what has been read of each value that is open. */
export function rowsOf(open: ReadonlyMap<string, Peek>, path: Path = []): Row[] {
  const parent = open.get(idOf(path));
  if (!parent || !('entries' in parent)) return [];
  const rows = parent.entries.flatMap(([name, preview]): Row[] => {
    const at = [...path, name];
    const read = open.get(idOf(at));
    const row = { id: idOf(at), path: at, value: read ?? preview, expanded: opens(preview) ? !!read : undefined };
    return [row, ...rowsOf(open, at)];
  });
  const from = parent.entries.length;
  return from < parent.size ? [...rows, { id: `${idOf(path)}+`, path, value: parent, from }] : rows;
}
