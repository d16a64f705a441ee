import fc from 'fast-check';
import type { Json, Path } from '../../src/model/json.ts';

/** Writes random documents by hand, in the many ways that people do, so that they owe nothing to the code under test. */

export const keys = fc.constantFrom('id', 'after', 'a', 'b', 'c', 'steps', 'two words', '1', 'constructor', 'x:y');

const words = fc.constantFrom(
  ...['a', 'run it', 'true', '1.10', '', ' ', "it's", '"q"', '{{inputs.x}}', 'a: b', '# no', 'a #b', '- x', 'a, b]'],
  ...['é😀', '\\n', '\t', '\r', '\u0085', '*a', '<<', '---', '//', '  deep', 'null'],
);
const scalars = fc.oneof(
  words,
  fc.array(words, { minLength: 2, maxLength: 4 }).map((lines) => lines.join('\n')),
  fc.constantFrom<Json>(0, 7, -1.5, true, false, null, 'one\ntwo\n', 'one two\nthree four\n'),
);

export const { value: values } = fc.letrec<{ value: Json }>((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    scalars,
    fc.array(tie('value'), { maxLength: 3 }),
    fc.dictionary(keys, tie('value'), { maxKeys: 3, noNullPrototype: true }),
  ),
}));

/** A line, with the path of the value that starts on it. Comments and blank lines have the path of what holds them. */
export type Line = { text: string; path: Path; comment?: boolean };
export type Written = { text: string; lines: Line[] };
type Pick = (choices: number) => number;

function entriesOf(value: Json): [string | number, Json][] {
  if (Array.isArray(value)) return [...value.entries()];
  return value !== null && typeof value === 'object' ? Object.entries(value) : [];
}

function writeYaml(root: Json, pick: Pick, aliases: boolean): Line[] {
  const lines: Line[] = [];
  const unit = 2 + 2 * pick(2);
  const listUnit = pick(2) * unit;
  const anchors: { name: string; isMap: boolean }[] = [];
  let count = 0;
  const note = () => (pick(4) === 0 ? ` # note, ${count++}` : '');
  const keyText = (key: string) => (/^\w+$/.test(key) && pick(5) ? key : JSON.stringify(key));
  const flow = (value: Json): string => {
    if (typeof value === 'string' && /^(a|run it)$/.test(value) && pick(2)) return value;
    if (typeof value === 'string' && /^[ -~]*$/.test(value) && pick(2)) return `'${value.replaceAll("'", "''")}'`;
    if (value === null || typeof value !== 'object') return JSON.stringify(value);
    const inner = entriesOf(value)
      .map(flowEntry)
      .join(pick(2) ? ', ' : ' , ');
    return Array.isArray(value) ? `[${inner}]` : `{ ${inner} }`;
  };
  const flowEntry = ([key, item]: [string | number, Json]) =>
    (typeof key === 'string' ? `${keyText(key)}: ` : '') + flow(item);

  const block = (value: Json, path: Path, column: number, dash?: string) => {
    const pad = ' '.repeat(column);
    const maps = anchors.filter((anchor) => anchor.isMap);
    if (!dash && !Array.isArray(value) && maps.length > 0 && pick(2) === 0)
      lines.push({ text: `${pad}<<: *${maps[pick(maps.length)]!.name}`, path });
    entriesOf(value).forEach(([key, item], index) => {
      const lead = index === 0 ? dash : undefined;
      if (!lead && pick(5) === 0) lines.push({ text: '', path });
      if (!lead && pick(4) === 0) lines.push({ text: `${pad}# - id: off${count++}`, path, comment: true });
      entry((lead ?? pad) + (typeof key === 'string' ? `${keyText(key)}:` : '-'), item, [...path, key], column);
    });
  };
  const entry = (start: string, value: Json, path: Path, column: number) => {
    const add = (text: string) => lines.push({ text, path });
    if (anchors.length > 0 && pick(5) === 0) return add(`${start} *${anchors[pick(anchors.length)]!.name}${note()}`);
    const name = aliases && pick(3) === 0 ? `n${count++}` : '';
    const label = name ? `${start} &${name}` : start;
    const pad = ' '.repeat(column + unit);
    const entries = entriesOf(value);
    const style = pick(6);
    if (typeof value === 'string' && /^[!-~][ -~]*(\n[!-~][ -~]*)*\n?$/.test(value) && style < 3) {
      add(`${label} ${style ? '|' : '>'}${value.endsWith('\n') ? '' : '-'}${note()}`);
      for (const line of value.replace(/\n$/, '').split('\n')) add(pad + line);
    } else if (entries.length === 0 || style === 0) {
      add(`${label}${value === null && style < 3 ? '' : ` ${flow(value)}`}${note()}`);
    } else if (style === 1) {
      add(`${label} ${Array.isArray(value) ? '[' : '{'}${note()}`);
      entries.forEach((each, index) => {
        const comma = index < entries.length - 1 || pick(2) ? ',' : '';
        lines.push({ text: pad + flowEntry(each) + comma + note(), path: [...path, each[0]] });
      });
      add(pad + (Array.isArray(value) ? ']' : '}'));
    } else if (label.endsWith('-') && style > 2) block(value, path, column + 2, `${label} `);
    else {
      add(label + note());
      block(value, path, column + (Array.isArray(value) && !start.endsWith('-') ? listUnit : unit));
    }
    if (name) anchors.push({ name, isMap: entries.length > 0 && !Array.isArray(value) });
  };
  if (pick(4) === 0) lines.push({ text: '---', path: [] });
  block(root, [], 0);
  return lines;
}

function writeJson(root: Json, pick: Pick): Line[] {
  const lines: Line[] = [];
  const unit = ['  ', '    ', '\t'][pick(3)]!;
  let count = 0;
  const note = () => ['', '', '', ` // note, ${count++}`, ` /* note, ${count++} */`][pick(5)]!;
  const write = (label: string, value: Json, path: Path, comma: string) => {
    const pad = unit.repeat(path.length);
    const entries = entriesOf(value);
    const add = (text: string) => lines.push({ text: pad + text, path });
    if (entries.length === 0 || (path.length > 0 && pick(3) === 0))
      return add(label + JSON.stringify(value) + comma + note());
    add(label + (Array.isArray(value) ? '[' : '{') + note());
    entries.forEach(([key, item], index) => {
      if (pick(4) === 0) lines.push({ text: `${pad}${unit}// "off": ${count++},`, path, comment: true });
      const next = index < entries.length - 1 || pick(4) === 0 ? ',' : '';
      write(typeof key === 'string' ? `"${key}": ` : '', item, [...path, key], next);
    });
    add((Array.isArray(value) ? ']' : '}') + comma);
  };
  write('', root, [], '');
  return lines;
}

export function write(value: Json, format: 'yaml' | 'json', choices: number[], aliases = false): Written {
  let next = 0;
  const pick: Pick = (size) => choices[next++ % choices.length]! % size;
  const lines = format === 'yaml' ? writeYaml(value, pick, aliases) : writeJson(value, pick);
  const eol = pick(3) === 1 ? '\r\n' : '\n';
  const text = (pick(5) === 1 ? '\uFEFF' : '') + lines.map((line) => line.text).join(eol) + (pick(4) === 1 ? '' : eol);
  return { text, lines };
}

export const choices = fc.array(fc.noBias(fc.nat(59)), { minLength: 61, maxLength: 61 });
