import { BatonError, type Problem } from '../../model/errors.ts';
import { isObject, member, valueAt, type Json, type Path } from '../../model/json.ts';
import { idOf } from '../../model/steps/registry.ts';
import { parseTemplate, placeholdersOf } from '../../model/templates/template.ts';
import { chainsInScript, withRenamed } from '../edit/chains.ts';
import { editsFor } from '../edit/edits-for.ts';
import { allIds, freeId } from '../edit/step-lists.ts';
import type { TextEdit } from '../edit/text/source.ts';
import { loadText } from '../load.ts';
import type { Format } from '../parse/parse-document.ts';
import type { Span } from '../parse/source-document.ts';
import { everyWritten, lineAt, looseTree } from './loose-tree.ts';
import { mendExpression, type TypeOf } from './mend-expression.ts';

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
  const root = code === 'unknown-step' ? 'steps' : 'inputs';
  const renamed = withRenamed(script, chainsInScript(script) ?? [], root, text.slice(start, end), suggestion);
  return renamed === script ? undefined : setting(title, text, format, path, renamed);
};

const declareInput: Fixer = ({ code, message, end }, text, format) => {
  const name = code === 'unknown-input' ? /^"(.*?)" is not /.exec(message)?.[1] : undefined;
  // Without an `inputs` map, templates declare inputs implicitly. Adding the map would make all the others unknown.
  if (name === undefined || !isObject(member(looseTree(text, format).workflow, 'inputs'))) return undefined;
  // Text has no members, so a path that goes on shows what the value is.
  const next = /^(?:\.(?!length\b)|\[\W?)/.exec(text.slice(end, end + 8))?.[0];
  const type = next === undefined ? 'string' : next === '[' ? 'array' : 'object';
  return setting(`Declare the input "${name}"`, text, format, ['inputs', name], type);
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

/** What is known of a path's type without a run. */
function typesIn(workflow: Json): TypeOf {
  return (path) => {
    const input = member(member(workflow, 'inputs'), /^inputs\.([^.[]+)$/.exec(path)?.[1] ?? '');
    const type = isObject(input) ? input.type : input;
    if (typeof type === 'string') return type.toLowerCase();
    return /^env\.|\.(?:stdout|stderr|content|response)$/.test(path) ? 'string' : undefined;
  };
}

const wrapCondition: Fixer = ({ code, severity, path }, text, format) => {
  const { workflow } = looseTree(text, format);
  const condition = valueAt(workflow, path);
  if (code !== 'bad-condition' || severity !== 'error' || typeof condition !== 'string') return undefined;
  const mended = mendExpression(condition.replace(/(?<!\{)\{(?=[^{}]*\}\})/g, '{{'), typesIn(workflow));
  return mended === undefined ? undefined : setting('Put the whole condition in {{ }}', text, format, path, mended);
};

/** The ways to close the placeholder that starts at `start`, the likeliest first. */
function closings(template: string, start: number, isCondition: boolean): string[] {
  const [head, rest] = [template.slice(0, start), template.slice(start)];
  const patterns = [
    [/^\{\{[^{}\n]*(?=\})/, '}'],
    ...(isCondition ? [[/^[^]*\S/, '}}'] as const] : []),
    [/^\{\{\s*(?:raw\([^()]*\)|\w+(?:\.[\p{L}\p{N}_-]+|\[[^\]]*\])+)/u, '}}'],
  ] as const;
  return patterns.map(([pattern, braces]) => head + rest.replace(pattern, `$&${braces}`));
}

const mendPlaceholder: Fixer = ({ code, path, start, end, suggestion }, text, format) => {
  const { workflow } = looseTree(text, format);
  const template = valueAt(workflow, path);
  if (code !== 'bad-template' || suggestion || typeof template !== 'string') return undefined;
  const { faults } = parseTemplate(template);
  const sourceOf = (span: Span): string => template.slice(span.start, span.end);
  const fault = faults.find((one) => sourceOf(one) === text.slice(start, end)) ?? (faults.length === 1 && faults[0]);
  if (!fault) return undefined;
  if (sourceOf(fault).endsWith('}}')) {
    const mended = mendExpression(sourceOf(fault).slice(2, -2), typesIn(workflow));
    const whole = template.slice(0, fault.start) + mended + template.slice(fault.end);
    return mended === undefined ? undefined : setting(`Change to ${mended}`, text, format, path, whole);
  }
  const closed = closings(template, fault.start, path.at(-1) === 'condition').find((one) =>
    placeholdersOf(one).some((placeholder) => placeholder.start === fault.start),
  );
  return closed === undefined ? undefined : setting('Close the placeholder', text, format, path, closed);
};

/** What names the id goes on meaning the first step that has it. */
const freeRepeatedId: Fixer = ({ code, path }, text, format) => {
  if (code !== 'duplicate-id') return undefined;
  const { workflow } = looseTree(text, format);
  const id = freeId(idOf(valueAt(workflow, path.slice(0, -1))), allIds(workflow));
  return setting(`Rename this step to "${id}"`, text, format, path, id);
};

const FIXERS = [quotePlaceholder, takeSuggestion, declareInput, mendPlaceholder, wrapCondition, freeRepeatedId];

/** The fixes for the problems that touch a span, the likeliest first. `known` may hold those that other files cause. */
export async function quickFixes(text: string, format: Format, span: Span, known?: Problem[]): Promise<QuickFix[]> {
  const problems = known ?? (await loadText(text, format, '')).problems;
  const fixes = problems
    .filter(({ start, end, origin }) => !origin && start <= span.end && span.start <= end)
    .flatMap((problem) =>
      FIXERS.flatMap((fixer) => {
        const fix = fixer(problem, text, format);
        return fix ? { ...fix, problem: problem.start } : [];
      }),
    );
  return [...new Map(fixes.map((fix) => [JSON.stringify(fix.edits), fix])).values()];
}
