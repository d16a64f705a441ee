import { parseDocument } from 'yaml';
import { isObject, type Json, type JsonObject } from '../../model/json.ts';

const OPENING = /^\s*---[ \t]*\n/;
const CLOSING = /^---[ \t]*$/m;

function strictly(text: string): JsonObject | undefined {
  const document = parseDocument(text, { logLevel: 'silent' });
  if (document.errors.length > 0) return undefined;
  try {
    const value = document.toJS() as Json;
    return isObject(value) ? value : undefined;
  } catch {
    // Text that begins with `*` is read as an alias, and found to have no anchor only now.
    return undefined;
  }
}

/** Much front matter is no valid YAML, mostly for a colon in its description. Each key is then read by itself. */
function keyByKey(head: string): JsonObject {
  const indent = /^[ \t]*(?=\S)/m.exec(head)?.[0] ?? '';
  const entries = head.replace(new RegExp(`^${indent}`, 'gm'), '').split(/^(?=["']?\w[\w-]*["']?[ \t]*:)/m);
  return Object.fromEntries(
    entries.flatMap((entry) => {
      const [, key, text] = /^["']?([\w-]+)["']?[ \t]*:(.*)$/s.exec(entry) ?? [];
      return key === undefined ? [] : Object.entries(strictly(entry) ?? { [key]: text!.trim() });
    }),
  );
}

/** A Markdown file's fields and its body. There is no body where the front matter is never closed. */
export function splitFrontMatter(written: string): { fields: JsonObject; body?: string } {
  const text = written.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
  if (!OPENING.test(text)) return { fields: {}, body: text.trim() };
  const rest = text.replace(OPENING, '');
  const end = CLOSING.exec(rest);
  const head = rest.slice(0, end?.index);
  return {
    fields: strictly(head) ?? keyByKey(head),
    body: end ? rest.slice(end.index + end[0].length).trim() : undefined,
  };
}
