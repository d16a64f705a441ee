import { emptyWord, escapeAt, peek, takeValue, VALUE, type Heredoc, type Scan } from './scan-state.ts';
import { nested, readExpanding } from './scan-word.ts';

function endsInOddBackslashes(line: string): boolean {
  let count = 0;
  while (line[line.length - 1 - count] === '\\') count++;
  return count % 2 === 1;
}

/** The offsets of the line that ends the body, or twice the end of the text where there is none. */
function findLastLine(scan: Scan, { delimiter, stripsTabs }: Heredoc): [number, number] {
  let continued = false;
  for (let start = scan.at; start < scan.end;) {
    const lineBreak = scan.text.indexOf('\n', start);
    const end = lineBreak < 0 ? scan.end : lineBreak;
    const line = scan.text.slice(start, end);
    if (!continued && (stripsTabs ? line.replace(/^\t+/, '') : line) === delimiter.text) return [start, end];
    continued = delimiter.plain && endsInOddBackslashes(line);
    start = end + 1;
  }
  return [scan.end, scan.end];
}

/** A quoted heredoc expands nothing, not even our references. So it becomes a plain one, with its text escaped. */
function unquote(scan: Scan, heredoc: Heredoc, lastLineEnd: number): void {
  const text = scan.text.slice(scan.at, scan.end);
  if (!text.includes(VALUE)) return;
  const body = emptyWord(scan);
  for (let char; (char = peek(scan));) {
    if (char === VALUE) takeValue(scan, body, 'double');
    else if ('\\$`'.includes(char)) escapeAt(scan, scan.at++);
    else scan.at++;
  }
  heredoc.flow.push(body.flow);

  // dash drops a byte from a line that starts like the delimiter and goes on in non-ASCII, hence the odd start.
  const taken = new Set(text.match(/%END\d+/g));
  let number = 0;
  while (taken.has(`%END${number}`)) number++;
  const delimiter = `%END${number}`;
  scan.edits.push({ start: heredoc.delimiter.start, end: heredoc.delimiterEnd, text: delimiter });
  if (lastLineEnd > scan.end) scan.edits.push({ start: scan.end, end: lastLineEnd, text: delimiter });
}

/** Reads the bodies of the heredocs that the line just ended has opened. */
export function readHeredocs(scan: Scan): void {
  const outerEnd = scan.end;
  for (const heredoc of scan.heredocs.splice(0)) {
    const [bodyEnd, lastLineEnd] = findLastLine(scan, heredoc);
    scan.end = bodyEnd;
    if (heredoc.delimiter.plain)
      nested(scan, () => readExpanding(scan, { ...emptyWord(scan), flow: heredoc.flow }, ''));
    else unquote(scan, heredoc, lastLineEnd);
    scan.heredocs = [];
    scan.end = outerEnd;
    scan.at = lastLineEnd + 1;
  }
}
