/** Replaces the characters from `start` up to `end` of the original text. */
export type TextEdit = { start: number; end: number; text: string };

/** A text, and the edits that are being collected for it. */
export class Source {
  /** Always ends in a line break, so that the last line is no special case. `finish` removes one that was added. */
  readonly text: string;
  readonly eol: string;
  private readonly length: number;
  private readonly edits: TextEdit[] = [];

  constructor(original: string) {
    this.eol = /\r?\n/.exec(original)?.[0] ?? '\n';
    this.length = original.length;
    this.text = /^\uFEFF?$/.test(original) || original.endsWith('\n') ? original : original + this.eol;
  }

  lineStart(offset: number): number {
    const start = offset === 0 ? 0 : this.text.lastIndexOf('\n', offset - 1) + 1;
    return start === 0 && this.text.startsWith('\uFEFF') ? 1 : start;
  }

  nextLine(offset: number): number {
    return this.text.indexOf('\n', offset) + 1 || this.text.length;
  }

  column(offset: number): number {
    return offset - this.lineStart(offset);
  }

  /** The white space that the line at `offset` starts with. */
  indent(offset: number): string {
    return this.match(/[ \t]*/y, this.lineStart(offset));
  }

  startsLine(offset: number): boolean {
    return this.match(/(?<=(?:^\uFEFF?|\n)[ \t]*)[^]/y, offset) !== '';
  }

  /** What a sticky pattern matches at `offset`, or nothing. */
  match(pattern: RegExp, offset: number): string {
    pattern.lastIndex = offset;
    return pattern.exec(this.text)?.[0] ?? '';
  }

  /** Line breaks in `text` become the file's own. Insertions at one place keep the order in which they were made. */
  replace(start: number, end: number, text: string): void {
    this.edits.push({ start, end, text: text.replace(/\r?\n/g, this.eol) });
  }

  insert(offset: number, text: string): void {
    if (text) this.replace(offset, offset, text);
  }

  remove(start: number, end: number): void {
    this.replace(start, end, '');
  }

  /** The edits, sorted, not overlapping, and each trimmed to what differs. */
  finish(): TextEdit[] {
    const joined: TextEdit[] = [];
    for (const edit of this.edits.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
      const last = joined.at(-1);
      if (last && edit.start <= last.end) {
        last.end = Math.max(last.end, edit.end);
        last.text += edit.text;
      } else joined.push({ ...edit });
    }
    if ((joined.at(-1)?.end ?? 0) > this.length) this.dropFinalBreak(joined);
    return joined.map((edit) => this.narrow(edit)).filter(({ start, end, text }) => start < end || text);
  }

  /** The last line that is left must lose its line break, so the last edit reaches back to it. */
  private dropFinalBreak(edits: TextEdit[]): void {
    let start = this.text.length;
    let text = '';
    for (let edit = edits.at(-1); edit && !/[^\r\n]/.test(text); edit = edits.at(-1)) {
      edits.pop();
      start = edits.at(-1)?.end ?? 0;
      text = this.text.slice(start, edit.start) + edit.text + text;
    }
    edits.push({ start, end: this.length, text: text.replace(/(?<![\r\n])[\r\n]+$/, '') });
  }

  /** Never cuts between the halves of a CRLF or a surrogate pair: an editor has no position there. */
  private narrow({ start, end, text }: TextEdit): TextEdit {
    const characters = (part: string): string[] => part.match(/\r\n|[^]/gu) ?? [];
    const old = characters(this.text.slice(start, end));
    const fresh = characters(text);
    const shorter = Math.min(old.length, fresh.length);
    let head = 0;
    let tail = 0;
    while (head < shorter && old[head] === fresh[head]) head++;
    while (head + tail < shorter && old.at(-1 - tail) === fresh.at(-1 - tail)) tail++;
    return {
      start: start + old.slice(0, head).join('').length,
      end: end - old.slice(old.length - tail).join('').length,
      text: fresh.slice(head, fresh.length - tail).join(''),
    };
  }
}

/** `edits` must be sorted, and must not overlap. */
export function applyEdits(text: string, edits: TextEdit[]): string {
  const parts = edits.map((edit, index) => text.slice(edits[index - 1]?.end ?? 0, edit.start) + edit.text);
  return parts.join('') + text.slice(edits.at(-1)?.end ?? 0);
}

/** The one edit, or none, that turns `text` into `wanted`. */
export function editsBetween(text: string, wanted: string): TextEdit[] {
  const source = new Source(text);
  source.replace(0, text.length, wanted);
  return source.finish();
}
