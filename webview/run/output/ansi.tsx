import Anser from 'anser';
import { memo, type CSSProperties, type ReactNode } from 'react';

const NAMES = ['Black', 'Red', 'Green', 'Yellow', 'Blue', 'Magenta', 'Cyan', 'White'];
const rgbOf = (code: number): string => Anser.ansiToJson(`\u001b[${code}mx`).at(-1)!.fg;

/** The theme's terminal colour for each of the sixteen that have a name. */
const THEMED = new Map(
  NAMES.flatMap((name, index) => [
    [rgbOf(30 + index), `var(--vscode-terminal-ansi${name})`],
    [rgbOf(90 + index), `var(--vscode-terminal-ansiBright${name})`],
  ]),
);
/* eslint-disable no-control-regex -- terminal sequences are made of control characters */
const TITLES_AND_LINKS = /\u001b\][^\u0007\u001b\n]*(\u0007|\u001b\\)|\u001b\(B/g;
/* eslint-enable no-control-regex */

const colourOf = (rgb: string | null): string | undefined => (rgb ? (THEMED.get(rgb) ?? `rgb(${rgb})`) : undefined);

function styleOf({ fg, bg, decorations }: Anser.AnserJsonEntry): CSSProperties {
  return {
    // Like the terminal, it keeps a colour light or dark enough to read on the theme's background.
    color: fg && !bg ? `oklch(from ${colourOf(fg)} clamp(var(--darkest), l, var(--lightest)) c h)` : colourOf(fg),
    background: colourOf(bg),
    fontWeight: decorations.includes('bold') ? 600 : undefined,
    fontStyle: decorations.includes('italic') ? 'italic' : undefined,
    textDecoration: decorations.includes('underline') ? 'underline' : undefined,
    opacity: decorations.includes('dim') ? 0.8 : undefined,
  };
}

/** A progress bar redraws its line after each carriage return, and only the last version is visible. */
const lastDrawn = (line: string): string => line.split('\r').findLast(Boolean) ?? '';

export const Ansi = memo(function Ansi({ text }: { text: string }): ReactNode {
  const shown = text.replace(TITLES_AND_LINKS, '').split('\n').map(lastDrawn).join('\n');
  return Anser.ansiToJson(shown, { remove_empty: true }).map((part, index) => (
    <span key={index} style={styleOf(part)}>
      {part.content}
    </span>
  ));
});
