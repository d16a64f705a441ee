import { BatonError, type Problem } from '../../model/errors.ts';
import { isObject, member, valueAt, type Json, type Path } from '../../model/json.ts';
import { parseTemplate } from '../../model/templates/template.ts';
import { editsFor } from '../edit/edits-for.ts';
import { renameInScript } from '../edit/rename-references.ts';
import type { TextEdit } from '../edit/text/source.ts';
import { loadText } from '../load.ts';
import type { Format } from '../parse/parse-document.ts';
import type { Span } from '../parse/source-document.ts';
import { everyWritten, lineAt, looseTree } from './loose-tree.ts';

export interface QuickFix {
  title: string;
  /** The offset of the problem that it fixes. */
  problem: number;
  edits: TextEdit[];
}

type Fix = Omit<QuickFix, 'problem'>;
type Fixer = (problem: Problem, text: string, format: Format) => Fix | undefined;

function setting(title: string, text: string, format: Format, path: Path, value: Json): Fix | undefined {
  try {
    return { title, edits: editsFor(text, format, { kind: 'setField', path, value }) };
  } catch (error) {
    if (error instanceof BatonError) return undefined;
    throw error;
  }
}

const takeSuggestion: Fixer = ({ suggestion, code, path, start, end }, text, format) => {
  if (suggestion === undefined) return undefined;
  const title = `Change to "${suggestion}"`;
  const script = path.at(-1) === 'script' && code !== 'unknown-key' && valueAt(looseTree(text, format).workflow, path);
  if (typeof script !== 'string' || /^[a-z_]\w*$/i.test(suggestion) || text[start - 1] !== '.')
    return { title, edits: [{ start, end, text: suggestion }] };
  // JavaScript would read a dash after a dot as a minus.
  const renamed = code === 'unknown-step' && renameInScript(script, { path: [text.slice(start, end)], to: suggestion });
  return renamed ? setting(title, text, format, path, renamed) : undefined;
};

const declareInput: Fixer = ({ code, message }, text, format) => {
  const name = code === 'unknown-input' ? /^"(.*?)" is not /.exec(message)?.[1] : undefined;
  // Without an `inputs` map, templates declare inputs implicitly. Adding the map would make all the others unknown.
  if (name === undefined || !isObject(member(looseTree(text, format).workflow, 'inputs'))) return undefined;
  return setting(`Declare the input "${name}"`, text, format, ['inputs', name], 'string');
};

const quotePlaceholder: Fixer = (problem, text, format) => {
  const line = lineAt(text, problem.start);
  const bare = everyWritten(looseTree(text, format).root).find(
    ({ kind, start }) => kind === 'bare' && line.start <= start && start < line.end,
  );
  if (!bare) return undefined;
  const { start } = bare;
  const inFlow = /[[{]/.test(text.slice(line.start, start));
  const pattern = inFlow ? /^(?:\{\{.*?\}\}|[^,\]}])*/ : /^(?:\{\{.*?\}\}|(?!\s#).)*/;
  const value = pattern.exec(text.slice(start, line.end))![0].trimEnd();
  const quoted = value.includes("'") ? JSON.stringify(value) : `'${value}'`;
  return { title: 'Put the value in quotes', edits: [{ start, end: start + value.length, text: quoted }] };
};

const WORDS: Record<string, string> = { and: '&&', or: '||', true: 'true', false: 'false', null: 'null' };
const PIECE = /(['"]?)\{\{\s*(.*?)\s*\}\}\1|'[^']*'|"[^"]*"|(?<![\w.-])[a-z_][\w-]*(?![\w.[-])/gi;

const wrapCondition: Fixer = ({ code, path }, text, format) => {
  const condition = valueAt(looseTree(text, format).workflow, path);
  if (code !== 'bad-condition' || typeof condition !== 'string') return undefined;
  const expression = condition.trim().replace(PIECE, (piece, _, inner?: string) => {
    if (inner !== undefined) return /[\s=<>&|?]/.test(inner) ? `(${inner})` : inner;
    return /^['"]/.test(piece) ? piece : ((member(WORDS, piece) as string | undefined) ?? `'${piece}'`);
  });
  const wrapped = `{{${expression}}}`;
  const { parts } = parseTemplate(wrapped);
  if (parts.length !== 1 || typeof parts[0] === 'string' || /['"][^'"]*\{\{/.test(expression)) return undefined;
  return setting('Put the whole condition in {{ }}', text, format, path, wrapped);
};

/** The fixes for the problems that touch a span, the likeliest first. `known` may hold those that other files cause. */
export async function quickFixes(text: string, format: Format, span: Span, known?: Problem[]): Promise<QuickFix[]> {
  const problems = known ?? (await loadText(text, format, '')).problems;
  const fixes = problems
    .filter(({ start, end }) => start <= span.end && span.start <= end)
    .flatMap((problem) =>
      [quotePlaceholder, takeSuggestion, declareInput, wrapCondition].flatMap((fixer) => {
        const fix = fixer(problem, text, format);
        return fix ? { ...fix, problem: problem.start } : [];
      }),
    );
  return [...new Map(fixes.map((fix) => [JSON.stringify(fix.edits), fix])).values()];
}
