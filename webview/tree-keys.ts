import type { KeyboardEvent } from 'react';

interface TreeCursor {
  index: number;
  count: number;
  /** Of the active row. */
  expanded: boolean | undefined;
  parentIndex: number;
  go: (index: number) => void;
  /** Expands the active row, or collapses it. */
  flip: () => void;
}

/** Handles the keys that every tree has, and a tree's `own`. */
export function onTreeKey(event: KeyboardEvent, cursor: TreeCursor, own: Record<string, () => void>): void {
  const { index, count, expanded, parentIndex, go, flip } = cursor;
  const keys: Record<string, () => void> = {
    ArrowDown: () => go(index + 1),
    ArrowUp: () => go(index - 1),
    Home: () => go(0),
    End: () => go(count - 1),
    ArrowRight: () => (expanded ? go(index + 1) : flip()),
    ArrowLeft: () => (expanded ? flip() : go(parentIndex)),
    ...own,
  };
  if (event.ctrlKey || event.metaKey || event.altKey || !keys[event.key]) return;
  event.preventDefault();
  event.stopPropagation();
  keys[event.key]!();
}
