import { findNodeAtLocation, parseTree, printParseErrorCode, visit, type Node } from 'jsonc-parser';
import { numberSpelt } from '../../model/exact-number.ts';
import type { Json } from '../../model/json.ts';
import {
  DEEPEST_SYNTAX,
  repeatedKey,
  TOO_DEEP,
  unreadDocument,
  type SourceDocument,
  type SourceError,
} from './source-document.ts';

const OPTIONS = { allowTrailingComma: true, allowEmptyContent: true };

/** A list or an object that is being read, with the name of the member whose value comes next. */
type OpenCollection = { items: Json[] | Map<string, Json>; name: string };

/** One pass gives the value, or else the first error. */
function scan(text: string): { value: Json; error?: SourceError } {
  const open: OpenCollection[] = [];
  let value: Json = null;
  let first: SourceError | undefined;
  // Throwing is the only way to stop the visitor.
  const stop = (fault: { code: string; message: string }, start: number, length: number): never => {
    first = { ...fault, start, end: start + length };
    throw new Error(fault.message);
  };
  const begin = (items: OpenCollection['items'], start: number): void => {
    if (open.push({ items, name: '' }) > DEEPEST_SYNTAX) stop(TOO_DEEP, start, 1);
  };
  const add = (item: Json): void => {
    const within = open.at(-1);
    if (!within) value = item;
    else if (Array.isArray(within.items)) within.items.push(item);
    else within.items.set(within.name, item);
  };
  const end = (): void => {
    const { items } = open.pop()!;
    add(Array.isArray(items) ? items : Object.fromEntries(items));
  };
  try {
    visit(
      text,
      {
        onObjectBegin: (start) => begin(new Map(), start),
        onArrayBegin: (start) => begin([], start),
        onLiteralValue: (item: Json, start, length) =>
          add(typeof item === 'number' ? numberSpelt(text.slice(start, start + length))! : item),
        onObjectEnd: end,
        onArrayEnd: end,
        onObjectProperty(name, start, length) {
          const within = open.at(-1)!;
          if ((within.items as Map<string, Json>).has(name)) stop(repeatedKey(name), start, length);
          within.name = name;
        },
        onError(error, start, length) {
          const words = printParseErrorCode(error).replace(/\B[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);
          const quotes = /^[\w'‘“]/.test(text.charAt(start)) && words === 'Invalid symbol';
          const hint = quotes ? ' JSON needs names and text in straight double quotes.' : '';
          stop({ code: 'syntax', message: `${words}.${hint}` }, start, length);
        },
      },
      OPTIONS,
    );
  } catch (error) {
    if (!first) throw error;
  }
  return { value, error: first };
}

export function readJson(text: string): SourceDocument {
  const bare = text.replace(/^\uFEFF/, ' ');
  const { value, error } = scan(bare);
  if (error) return unreadDocument(text, error);
  // Built lazily, since most texts are valid and no location is asked for.
  let tree: Node | undefined;
  return {
    text,
    value,
    errors: [],
    locate(path, part) {
      tree ??= parseTree(bare, [], OPTIONS);
      const node = tree && findNodeAtLocation(tree, path);
      const found = part === 'key' && node?.parent?.type === 'property' ? node.parent.children?.[0] : node;
      return found && { start: found.offset, end: found.offset + found.length };
    },
  };
}
