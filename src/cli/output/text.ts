import { stripVTControlCharacters, styleText } from 'node:util';
import type { ShownStatus } from '../../views/labels.ts';

type Style = Parameters<typeof styleText>[0];

type Mark = ShownStatus | 'stranded';

const looks: Record<Mark, [mark: string, style: Style]> = {
  pending: ['·', 'dim'],
  running: ['▸', 'cyan'],
  suspended: ['?', 'yellow'],
  held: ['…', 'yellow'],
  cancelling: ['■', 'yellow'],
  completed: ['✓', 'green'],
  partial: ['!', 'yellow'],
  unverified: ['■', 'yellow'],
  failed: ['✗', 'red'],
  cancelled: ['■', 'yellow'],
  skipped: ['-', 'dim'],
  stranded: ['!', 'yellow'],
};

export function styled(style: Style, text: string, stream: NodeJS.WriteStream = process.stdout): string {
  return stream.isTTY && stream.hasColors() ? styleText(style, text) : text;
}

export function marked(status: Mark, text: string, stream?: NodeJS.WriteStream): string {
  const [mark, style] = looks[status];
  return `${styled(style, mark, stream)} ${text}`;
}

/** Strips escape sequences and control characters, so that text from files and steps cannot control the terminal. */
export function plain(text: string): string {
  return stripVTControlCharacters(text).replace(/[^\P{Cc}\n\t]/gu, '');
}

/** For a cell of a table, whose rows a line break would split. */
export function oneLine(text: string): string {
  return plain(text).replace(/\s+/g, ' ').trim();
}

export function indented(text: string, by = '    '): string {
  return plain(text).trimEnd().replace(/^/gm, by);
}

export function table(rows: readonly string[][]): string {
  const width = (cell = ''): number => stripVTControlCharacters(cell).length;
  const widths = (rows[0] ?? []).map((_, column) => rows.reduce((most, row) => Math.max(most, width(row[column])), 0));
  const pad = (cell: string, column: number): string => cell + ' '.repeat(widths[column]! - width(cell));
  return rows.map((row) => row.map(pad).join('  ').trimEnd()).join('\n');
}

/** Whether standard error is a terminal that lines can be redrawn on. */
export const canRedraw = process.stderr.isTTY && process.env.TERM !== 'dumb';

/**
 * Writes `text` to standard error permanently, and under it `live` lines that the next call replaces. The cursor is left
 * above those, and they are clipped rather than wrapped, so nothing needs to be known of them to erase them.
 */
export function printStatus(text: string, live: readonly string[] = []): void {
  const erase = canRedraw ? '\r\x1b[J' : '';
  const below = live.length > 0 ? `\x1b[?7l${live.join('\n')}\n\x1b[?7h\x1b[${live.length}A` : '';
  const all = erase + (text && `${text}\n`) + below;
  if (all) process.stderr.write(all);
}
