import { isObject, mapValues, member, valueAt, type Json, type JsonObject, type Path } from '../../../model/json.ts';
import { limits } from '../../../model/limits.ts';
import { refusal } from '../refusal.ts';
import type { Written } from '../written-steps.ts';

export type Patch =
  /** Missing parents are created. */
  | { op: 'set'; path: Path; value: Json }
  | { op: 'remove'; path: Path }
  /** `path` names the list, which is created if it is missing. */
  | { op: 'insert'; path: Path; index: number; value: Json }
  | { op: 'rename'; path: Path; to: string };

const BYTES_PER_VALUE = 8;
const DEEPEST = 200;

type Collection = Json[] | JsonObject;

/**
 * The value of a document while it is being patched. It remembers where list items and renamed keys came from, so that
 * any number of patches become text in one pass, and each comment stays with its entry.
 */
export class Draft {
  value: Json;
  /** For each list of the original, the original index of each item that it has now. */
  readonly positions = new Map<Json[], (number | undefined)[]>();
  /** For each map with renamed keys, the original name by the current one. */
  readonly names = new Map<JsonObject, Map<string, string>>();
  /** For each list item that was moved or pasted, how it was written where it came from. */
  readonly written = new Map<Json, Written>();
  /** Those of them whose own text went into the last edits, which takes their comments along. */
  readonly reused = new Set<Json>();

  constructor(original: Json) {
    this.value = this.track(original);
  }

  /** A copy of a value that was read from a text, whose entries are matched to that text however they are patched. */
  track(original: Json): Json {
    let room = limits.fileBytes / BYTES_PER_VALUE;
    return copy(original, (value, depth) => {
      if (--room < 0 || depth > DEEPEST) {
        throw refusal('The aliases or the nesting of this file go past what can be edited here. Edit it as text.');
      }
      if (Array.isArray(value)) this.positions.set(value, [...value.keys()]);
    });
  }

  apply(patch: Patch): void {
    switch (patch.op) {
      case 'set':
        return this.set(patch.path, copy(patch.value));
      case 'remove':
        return this.remove(patch.path);
      case 'insert':
        return this.insert(patch.path, patch.index, copy(patch.value));
      case 'rename':
        return this.rename(patch.path, patch.to);
    }
  }

  private set(path: Path, value: Json): void {
    const key = path.at(-1);
    if (key === undefined) {
      this.value = value;
      return;
    }
    const parent = this.collection(path.slice(0, -1), typeof key === 'number');
    if (Array.isArray(parent) && member(parent, key) === undefined) this.insert(path.slice(0, -1), Number(key), value);
    else define(parent, key, value);
  }

  private remove(path: Path): void {
    const key = path.at(-1);
    const parent = valueAt(this.value, path.slice(0, -1));
    if (key === undefined || member(parent, key) === undefined) return;
    if (Array.isArray(parent)) {
      parent.splice(Number(key), 1);
      this.positions.get(parent)?.splice(Number(key), 1);
    } else if (isObject(parent)) Reflect.deleteProperty(parent, key);
  }

  /** Unlike a patch, this puts the value itself in the list, so that it keeps its identity. */
  insert(path: Path, index: number, value: Json): void {
    const list = this.collection(path, true) as Json[];
    if (!Number.isInteger(index) || index < 0 || index > list.length) {
      throw refusal(`${nameOf(path)} has no place ${index}. Check that the file has not changed, and try again.`);
    }
    list.splice(index, 0, value);
    this.positions.get(list)?.splice(index, 0, undefined);
  }

  private rename(path: Path, to: string): void {
    const from = String(path.at(-1));
    const map = valueAt(this.value, path.slice(0, -1));
    const value = member(map, from);
    if (!isObject(map) || value === undefined) {
      throw refusal(`${nameOf(path)} is not in the file. Check that the file has not changed, and try again.`);
    }
    if (from === to) return;
    if (Object.hasOwn(map, to)) throw refusal(`"${to}" is already in ${nameOf(path.slice(0, -1))}. Pick another name.`);
    Reflect.deleteProperty(map, from);
    define(map, to, value);
    const names = this.names.get(map) ?? new Map<string, string>();
    names.set(to, names.get(from) ?? from).delete(from);
    this.names.set(map, names);
  }

  private collection(path: Path, list: boolean): Collection {
    const found = valueAt(this.value, path) ?? null;
    if (found === null) {
      const created = list ? [] : {};
      this.set(path, created);
      return created;
    }
    if (list ? Array.isArray(found) : isObject(found)) return found as Collection;
    throw refusal(`${nameOf(path)} is not a ${list ? 'list' : 'map'}. Correct it in the text first.`);
  }
}

/** Unlike `structuredClone`, this duplicates values that aliases share, so that a patch changes one place only. */
function copy(value: Json, onValue?: (copied: Json, depth: number) => void, depth = 0): Json {
  const inner = (item: Json): Json => copy(item, onValue, depth + 1);
  // An alias may point at its own ancestor, so the recursion needs a depth limit.
  const copied =
    depth > DEEPEST
      ? null
      : Array.isArray(value)
        ? value.map(inner)
        : isObject(value)
          ? mapValues(value, inner)
          : value;
  onValue?.(copied, depth);
  return copied;
}

/** Plain assignment would lose a key named `__proto__`. */
function define(collection: Collection, key: string | number, value: Json): void {
  Object.defineProperty(collection, key, { value, enumerable: true, writable: true, configurable: true });
}

function nameOf(path: Path): string {
  return path.length === 0 ? 'The document' : `"${path.join('.')}"`;
}
