import type { Problem } from '../../model/errors.ts';
import { valueAt, type Json, type JsonObject, type Path } from '../../model/json.ts';
import { promptUses } from '../../model/workflow/prompt-files.ts';
import { placeFindings, type Finding } from '../check/findings.ts';
import type { Neighbours } from './neighbours.ts';

/** Stands for a prompt that cannot be read, so that its step has no second problem. */
const UNREAD = '…';

/** The prompt files that were written into a definition, by the path of the `prompt` that each became. */
type Origins = Map<string, { file: string; text: string }>;

const keyOf = (path: Path): string => JSON.stringify(path);

/** Only what lies on the path is copied, since aliases share the rest. */
function replacedAt(value: Json, [name, ...rest]: Path, next: Json): Json {
  if (name === undefined) return next;
  const inner = replacedAt(valueAt(value, [name]) as Json, rest, next);
  return Array.isArray(value) ? value.with(name as number, inner) : { ...(value as JsonObject), [name]: inner };
}

/** The definition with a `prompt` in the place of each `promptFile`. So a run pins the text, and knows of no file. */
export function withPromptsRead(
  definition: Json,
  neighbours: Neighbours,
): { value: Json; origins: Origins; faults: Finding[] } {
  const origins: Origins = new Map();
  const faults: Finding[] = [];
  let value = definition;
  for (const { name, holder, path } of promptUses(definition)) {
    const hasBoth = (holder.prompt ?? null) !== null;
    const read = hasBoth ? 'Give "prompt" or "promptFile", not both. Remove one of them.' : neighbours.prompt(name);
    if (typeof read === 'string')
      faults.push({ code: 'bad-prompt-file', message: read, path: [...path, 'promptFile'] });
    else origins.set(keyOf([...path, 'prompt']), read);
    const rest = Object.entries(valueAt(value, path) as JsonObject).filter(([key]) => key !== 'promptFile');
    const prompt = typeof read === 'string' ? (holder.prompt ?? UNREAD) : read.text;
    value = replacedAt(value, path, { ...Object.fromEntries(rest), prompt });
  }
  return { value, origins, faults };
}

function placeIn(text: string, { inside, ...finding }: Finding): Pick<Problem, 'start' | 'end' | 'line' | 'column'> {
  const span = inside ?? { start: 0, end: text.length };
  const { start, end, line, column } = placeFindings([finding], {
    text,
    value: text,
    errors: [],
    locate: () => span,
  })[0]!;
  return { start, end, line, column };
}

/** A finding in a prompt that came from a file stands at `promptFile`, and has its own place as its `origin`. */
export function withOrigin(finding: Finding, origins: Origins): Finding {
  const origin = origins.size > 0 && origins.get(keyOf(finding.path));
  if (!origin) return finding;
  const { code, message, severity, path } = finding;
  const place = { file: origin.file, ...placeIn(origin.text, finding) };
  return { code, message, severity, path: path.with(-1, 'promptFile'), origin: place };
}
