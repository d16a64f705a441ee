import { useState } from 'react';
import { followRows, newRow, type Row } from './follow-rows.ts';

export interface Rows {
  rows: Row[];
  add: (name?: string) => Row;
  remove: (key: number) => void;
  /** Says which entry a new row is about to add, so that the entry gets this row. */
  claim: (key: number, name: string) => void;
  /** For a row's element. With them, typing in the last row adds a blank one, and a row with the focus is never removed. */
  handlers: (key: number) => { onFocus: () => void; onBlur: () => void; onChange: () => void };
}

/** The rows of a list or a map whose entries are told apart by `names`, and with `blank` a last row that adds the next. */
export function useRows(names: string[], blank = false): Rows {
  const signature = JSON.stringify(names);
  const [claims] = useState(() => new Map<number, string>());
  const [focused, setFocused] = useState<number>();
  const [state, setState] = useState(() => ({
    signature,
    rows: [...followRows([], names), ...(blank ? [newRow()] : [])],
  }));
  let { rows } = state;
  if (state.signature !== signature) {
    const claimed = rows.map((row) =>
      row.index === undefined ? { ...row, name: claims.get(row.key) ?? row.name } : row,
    );
    rows = followRows(claimed, names, focused);
    setState({ signature, rows });
  }

  function add(name?: string): Row {
    const row = newRow(name);
    setState((now) => ({ ...now, rows: [...now.rows, row] }));
    return row;
  }

  return {
    rows,
    add,
    remove: (key) => setState((now) => ({ ...now, rows: now.rows.filter((row) => row.key !== key) })),
    claim: (key, name) => void claims.set(key, name),
    handlers: (key) => ({
      onFocus: () => setFocused(key),
      onBlur: () => setFocused(undefined),
      onChange: () => void (key === rows.at(-1)!.key && add()),
    }),
  };
}
