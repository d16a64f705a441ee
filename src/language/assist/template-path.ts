const NAME = String.raw`[\w$\u0080-\uFFFF-]`;
const QUOTED = String.raw`'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"`;
const TOKEN = new RegExp(String.raw`${NAME}+|${QUOTED}|\S`, 'g');
const PLAIN_NAME = new RegExp(`^${NAME}+$`);

/** A name in a path, with the names that lead to it. A computed one is `*`. */
export interface Segment {
  names: string[];
  start: number;
  end: number;
}

export function isPlainName(name: string): boolean {
  return PLAIN_NAME.test(name);
}

/** Each name of each path in an expression, which may be half written. */
export function segmentsIn(expression: string): Segment[] {
  const segments: Segment[] = [];
  const outer: string[][] = [];
  let names: string[] = [];
  const tokens = [...expression.matchAll(TOKEN)];
  tokens.forEach(({ 0: token, index: start }, at) => {
    const [before, after] = [tokens[at - 1]?.[0], tokens[at + 1]?.[0]];
    const end = start + token.length;
    if (token === '[') outer.push([...names, '*']);
    else if (token === ']') names = outer.pop() ?? ['*'];
    else if (/^\d+$/.test(token) && before === '[' && after === ']') outer.push([...outer.pop()!.slice(0, -1), token]);
    else if (isPlainName(token))
      segments.push({ names: (names = [...(before === '.' ? names : []), token]), start, end });
    else if (token.length > 1 && before === '[' && after === ']') {
      const path = [...outer.pop()!.slice(0, -1), token.slice(1, -1)];
      outer.push(path);
      segments.push({ names: path, start: start + 1, end: end - 1 });
    } else if (token !== '.') names = ['*'];
  });
  return segments;
}

/** The expression of the placeholder that is still open at the end of a text, and whether a quote in it is too. */
export function openExpression(text: string): { expression: string; quoted: boolean } | undefined {
  const start = text.lastIndexOf('{{');
  const expression = text.slice(start + 2);
  const bare = expression.replace(new RegExp(QUOTED, 'g'), '');
  return start < 0 || bare.includes('}') ? undefined : { expression, quoted: /['"]/.test(bare) };
}
