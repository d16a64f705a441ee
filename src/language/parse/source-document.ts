import type { Json, Path } from '../../model/json.ts';
import { inMegabytes, limits } from '../../model/limits.ts';

export interface Span {
  start: number;
  end: number;
}

export interface SourceError extends Span {
  code: string;
  message: string;
}

export interface ScriptFault extends Span {
  code: string;
  message: string;
  severity?: 'warning';
  suggestion?: string;
}

/** A YAML or JSON text with its parsed value. Offsets count a BOM. */
export interface SourceDocument {
  text: string;
  /** Undefined where there are `errors`; null for a file with nothing in it. */
  value: Json | undefined;
  errors: SourceError[];
  /** Where the key or the value at a path is written, or undefined where it is not. Aliases lead to their anchors. */
  locate(path: Path, part: 'key' | 'value'): Span | undefined;
}

export const TOO_DEEP = { code: 'too-deep', message: `This is nested past the limit of ${limits.nesting} deep.` };

export const TOO_EXPANDED = {
  code: 'too-large',
  message: `With its aliases expanded, this is past the limit of ${inMegabytes(limits.fileBytes)}.`,
};

/**
 * The deepest syntax that is parsed. It allows for nested steps with nested data in them, and cannot overflow the
 * stack.
 */
export const DEEPEST_SYNTAX = limits.nesting * 4;

export function repeatedKey(name: string): { code: string; message: string } {
  return { code: 'duplicate-key', message: `"${name}" is given twice. Remove one of them.` };
}

export function unreadDocument(text: string, error: SourceError): SourceDocument {
  return { text, value: undefined, errors: [error], locate: () => undefined };
}
