/**
 * A click that comes sooner than this after its target appeared or moved was aimed at something else. It is longer than
 * the gap of a double click, and than the delay before a held key repeats.
 */
export const READING_MS = 700;

export const isRead = (shownAt: number): boolean => performance.now() - shownAt >= READING_MS;
