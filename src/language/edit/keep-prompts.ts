import type { Json } from '../../model/json.ts';
import { placeholdersOf } from '../../model/templates/template.ts';
import { attachPrompts, detachPrompts, type PromptTexts } from '../../model/workflow/prompt-files.ts';
import { refusal } from './refusal.ts';
import type { Draft } from './text/draft.ts';

const placeholdersIn = (text: string): string[] => placeholdersOf(text).map(({ start, end }) => text.slice(start, end));

function detach(document: Json, texts: PromptTexts): void {
  for (const { name, text } of detachPrompts(document)) {
    if (text === texts[name]) continue;
    const [old, next] = [placeholdersIn(texts[name]!), placeholdersIn(text)];
    const at = old.findIndex((each, index) => each !== next[index]);
    throw refusal(`${name} has ${old[at]}, which would have to be ${next[at]}. Change that file first.`);
  }
}

/**
 * Makes an edit with the steps' prompt files in view. One that would need a prompt rewritten is refused, since other
 * workflows may share its file. `leaving` gives the steps that the edit has taken out for another workflow.
 */
export function keepingPrompts<Outcome>(
  draft: Draft,
  texts: PromptTexts,
  edit: () => Outcome,
  leaving: (outcome: Outcome) => Json[],
): Outcome {
  attachPrompts(draft.value, texts);
  const outcome = edit();
  if (Object.keys(texts).length > 0) for (const each of [draft.value, { steps: leaving(outcome) }]) detach(each, texts);
  return outcome;
}
