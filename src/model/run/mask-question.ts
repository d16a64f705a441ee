import type { Json } from '../json.ts';
import type { Question, Waiting } from './events.ts';

const LONGEST_TITLE = 160;
const LONGEST_DIFF = 200_000;
const SHOWN = ['message', 'title', 'parts', 'diff', 'covers'];

function cutDiff(diff: string): string {
  if (diff.length <= LONGEST_DIFF) return diff;
  const note = '\n… The rest of this edit is too long to show.\n';
  return diff.slice(0, LONGEST_DIFF - note.length) + note;
}

/** Masks all that a question shows. It is cut only after that, or the cut could leave half of a secret. */
export function maskQuestion<Asked extends Question | Waiting>(question: Asked, mask: (value: Json) => Json): Asked {
  const fields = Object.entries(question as Record<string, Json | undefined>).map(([name, value]) => {
    const shown = value !== undefined && SHOWN.includes(name) ? mask(value) : value;
    if (typeof shown !== 'string') return [name, shown];
    return [name, name === 'title' ? shown.slice(0, LONGEST_TITLE) : name === 'diff' ? cutDiff(shown) : shown];
  });
  return Object.fromEntries(fields) as Asked;
}
