import { tokenizer, tokTypes, type Token } from 'acorn';
import { limits } from '../../model/limits.ts';

const META = /^export const meta\b/m;

/** What can be read from a module's source without running it. */
export interface Outline {
  /** The `id` that is written out beside `steps`. */
  id?: string;
  hasSteps: boolean;
  exportsDefault: boolean;
  exportsMeta: boolean;
}

/** Acorn cannot parse TypeScript, but it can split it into tokens. Running the file reports any syntax error. */
function* tokensOf(text: string): Generator<Token & { value?: unknown }> {
  try {
    yield* tokenizer(text, { ecmaVersion: 'latest' });
  } catch (error) {
    // A script with a syntax error above its `meta` is still a script.
    const meta = META.exec(text.slice((error as { pos?: number }).pos));
    if (meta) yield* tokenizer(meta[0], { ecmaVersion: 'latest' });
  }
}

export function outlineOf(text: string): Outline {
  const outline: Outline = { hasSteps: false, exportsDefault: /^export default\b/m.test(text), exportsMeta: false };
  if (text.length > limits.scriptBytes && !outline.exportsDefault && META.test(text))
    return { ...outline, exportsMeta: true };
  const open: { id?: string; steps?: boolean }[] = [];
  let [earlier, last, inExportList] = ['', '', false];
  for (const { type, value } of tokensOf(text.replace(/^\uFEFF/, ''))) {
    const word = typeof value === 'string' ? value : type.label;
    const inner = open.at(-1);
    if (type === tokTypes.braceL || type === tokTypes.dollarBraceL) {
      open.push({});
      inExportList = last === 'export';
    } else if (inner && type === tokTypes.string && earlier === 'id' && last === ':') inner.id = word;
    else if (inner && word === 'steps' && (last === '{' || last === ',')) outline.hasSteps = inner.steps = true;
    else if (type === tokTypes.braceR) {
      if (open.pop()?.steps) outline.id = inner?.id ?? outline.id;
      inExportList = false;
    }
    if (word === 'default' && (last === 'export' || inExportList)) outline.exportsDefault = true;
    if (word === 'exports' && earlier === 'module') outline.exportsDefault = true;
    if (word === 'meta' && (inExportList || (earlier === 'export' && last !== 'default'))) outline.exportsMeta = true;
    [earlier, last] = [last, word];
  }
  return outline;
}
