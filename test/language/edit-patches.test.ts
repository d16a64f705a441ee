import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import type { Patch } from '../../src/language/edit/text/draft.ts';
import { patchText } from '../../src/language/edit/text/patch-text.ts';
import { applyEdits } from '../../src/language/edit/text/source.ts';
import { parseDocument, type Format } from '../../src/language/parse/parse-document.ts';
import { isObject, valueAt, type Json, type JsonObject, type Path } from '../../src/model/json.ts';
import { choices, keys, values, write } from './edit-documents.ts';

const numRuns = Number(process.env.BATON_TEST_RUNS ?? 400);
const documents = fc.dictionary(keys, values, { minKeys: 1, maxKeys: 5, noNullPrototype: true });
const wishes = fc.record({ place: fc.noBias(fc.nat(999)), op: fc.nat(3), key: keys, value: values });
type Wish = { place: number; op: number; key: string; value: Json };

const meaningOf = (text: string, format: Format) =>
  JSON.parse(JSON.stringify(parseDocument(text, format).value)) as Json;

function pathsOf(value: Json, path: Path = []): Path[] {
  const entries = Array.isArray(value) ? [...value.entries()] : isObject(value) ? Object.entries(value) : [];
  return [path, ...entries.flatMap(([key, item]) => pathsOf(item, [...path, key]))];
}

/** Turns a wish into a patch that fits the model, and does to the model what the patch should do. */
function patchFor(model: Json, { place, op, key, value: given }: Wish): Patch {
  const paths = pathsOf(model);
  const path = paths[place % paths.length]!;
  const [target, parent, last] = [valueAt(model, path), valueAt(model, path.slice(0, -1)) as JsonObject, path.at(-1)];
  const value = structuredClone(given);
  if (isObject(target) && (op === 0 || last === undefined)) {
    target[key] = value;
    return { op: 'set', path: [...path, key], value: given };
  }
  if (Array.isArray(target) && op === 0) {
    const index = key.length % (target.length + 1);
    target.splice(index, 0, value);
    return { op: 'insert', path, index, value: given };
  }
  if (op === 1) {
    if (Array.isArray(parent)) parent.splice(Number(last), 1);
    else delete parent[last!];
    return { op: 'remove', path };
  }
  if (op === 2 && !Array.isArray(parent) && !Object.hasOwn(parent, key)) {
    parent[key] = target!;
    delete parent[last!];
    return { op: 'rename', path, to: key };
  }
  parent[last!] = value;
  return { op: 'set', path, value: given };
}

function patched(text: string, format: Format, wanted: Wish[]) {
  const model = meaningOf(text, format);
  const patches = wanted.map((wish) => patchFor(model, wish));
  try {
    const edits = patchText(text, format, (draft) => patches.forEach((patch) => draft.apply(patch)));
    edits.forEach((edit, index) => expect(edit.start).toBeGreaterThanOrEqual(edits[index - 1]?.end ?? 0));
    const result = applyEdits(text, edits);
    expect(JSON.stringify(sorted(meaningOf(result, format)))).toBe(JSON.stringify(sorted(model)));
    expect(result.startsWith('\uFEFF')).toBe(text.startsWith('\uFEFF'));
    expect(result.endsWith('\n')).toBe(text.endsWith('\n'));
    expect(result).not.toMatch(text.includes('\r\n') ? /(?<!\r)\n/ : /\r/);
    return { result, patches };
  } catch (cause) {
    throw new Error(`${JSON.stringify(patches)} on\n${JSON.stringify(text)}`, { cause });
  }
}

const sorted = (value: Json): unknown =>
  isObject(value)
    ? {
        map: Object.keys(value)
          .sort()
          .map((key) => [key, sorted(value[key]!)]),
      }
    : Array.isArray(value)
      ? value.map(sorted)
      : value;

const startsWith = (path: Path, prefix: Path) => prefix.every((name, index) => name === path[index]);

describe.each(['yaml', 'json'] as const)('random %s', (format) => {
  test('means the patched value after any patches, with anchors and merge keys too', () => {
    const patches = fc.array(wishes, { minLength: 1, maxLength: 5 });
    fc.assert(
      fc.property(documents, choices, fc.boolean(), patches, (value, picks, aliases, wanted) => {
        patched(write(value, format, picks, aliases).text, format, wanted);
      }),
      { numRuns },
    );
  });

  test('keeps, in order, every line that a patch is not about', () => {
    fc.assert(
      fc.property(documents, choices, wishes, (value, picks, wish) => {
        const { text, lines } = write(value, format, picks);
        const { result, patches } = patched(text, format, [wish]);
        const { op, path } = patches[0]!;
        const parent = op === 'insert' ? path : path.slice(0, -1);
        const isRewritten = (at: Path) => op !== 'insert' && startsWith(at, path);
        // A neighbour may gain or lose a comma, or the dash of the item that it is the first key of.
        const strip = (line: string, at: Path) =>
          startsWith(at, parent) ? line.replace(/^[\s-]*/, '').replaceAll(',', '') : line;
        const after = result.replace('\uFEFF', '').split(/\r?\n/);
        let next = 0;
        for (const line of lines) {
          if (!line.text || isRewritten(line.path) || (!line.comment && startsWith(path, line.path))) continue;
          const found = after.findIndex(
            (other, index) =>
              index >= next && (other === line.text || strip(other, line.path) === strip(line.text, line.path)),
          );
          expect(found, `${JSON.stringify(patches)} lost "${line.text}" of\n${text}\nin\n${result}`).not.toBe(-1);
          next = found + 1;
        }
      }),
      { numRuns },
    );
  });
});

test('a key can be renamed, made again and renamed again', () => {
  const edits = patchText('a: 1 # first\n', 'yaml', (draft) => {
    draft.apply({ op: 'rename', path: ['a'], to: 'b' });
    draft.apply({ op: 'set', path: ['a'], value: 2 });
    draft.apply({ op: 'rename', path: ['a'], to: 'c' });
  });
  expect(applyEdits('a: 1 # first\n', edits)).toBe('b: 1 # first\nc: 2\n');
});
