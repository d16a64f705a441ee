import { findNodeAtLocation, getNodeValue, parseTree, printParseErrorCode, visit } from 'jsonc-parser';
import type { Json } from '../model/json.ts';
import {
  DEEPEST_SYNTAX,
  repeatedKey,
  TOO_DEEP,
  unreadDocument,
  type SourceDocument,
  type SourceError,
} from './source-document.ts';

const OPTIONS = { allowTrailingComma: true, allowEmptyContent: true };

function firstError(text: string): SourceError | undefined {
  const open: Set<string>[] = [];
  let first: SourceError | undefined;
  // Throwing is the only way to stop the visitor.
  const stop = (fault: { code: string; message: string }, start: number, length: number): never => {
    first = { ...fault, start, end: start + length };
    throw new Error(fault.message);
  };
  const begin = (start: number): void => {
    if (open.push(new Set()) > DEEPEST_SYNTAX) stop(TOO_DEEP, start, 1);
  };
  const end = (): void => void open.pop();
  try {
    visit(
      text,
      {
        onObjectBegin: begin,
        onArrayBegin: begin,
        onObjectEnd: end,
        onArrayEnd: end,
        onObjectProperty(name, start, length) {
          if (open.at(-1)!.has(name)) stop(repeatedKey(name), start, length);
          open.at(-1)!.add(name);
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
  return first;
}

export function readJson(text: string): SourceDocument {
  const bare = text.replace(/^\uFEFF/, ' ');
  const error = firstError(bare);
  if (error) return unreadDocument(text, error);
  const tree = parseTree(bare, [], OPTIONS);
  return {
    text,
    // The clone turns the parser's objects without a prototype into ordinary ones.
    value: tree ? structuredClone(getNodeValue(tree) as Json) : null,
    errors: [],
    locate(path, part) {
      const node = tree && findNodeAtLocation(tree, path);
      const found = part === 'key' && node?.parent?.type === 'property' ? node.parent.children?.[0] : node;
      return found && { start: found.offset, end: found.offset + found.length };
    },
  };
}
