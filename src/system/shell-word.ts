/** Any text as one word of a POSIX shell. */
export function shellWord(text: string): string {
  return `'${text.replaceAll("'", `'\\''`)}'`;
}

/** For a command that a person reads, and so quoted only where that is needed. */
export function quoted(word: string): string {
  return /^[\w./-]+$/.test(word) ? word : shellWord(word);
}
