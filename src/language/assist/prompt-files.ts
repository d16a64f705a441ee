import { promptUses } from '../../model/workflow/prompt-files.ts';
import type { Sample } from '../../views/samples.ts';
import type { Format } from '../parse/parse-document.ts';
import type { Span } from '../parse/source-document.ts';
import { looseTree, withoutQuotes, writtenOn } from './loose-tree.ts';
import { templateCompletions, type TemplateCompletions } from './template-completions.ts';

/** Where the text names prompt files. */
export function promptLinks(text: string, format: Format): (Span & { name: string })[] {
  if (!text.includes('promptFile')) return [];
  const { workflow, root } = looseTree(text, format);
  return promptUses(workflow).flatMap(({ name, path }) => {
    const node = writtenOn(root, [...path, 'promptFile']);
    return node ? { name, ...withoutQuotes(text, node) } : [];
  });
}

/** What may be typed after `before` in the prompt file that the workflow knows as `name`. */
export function completePrompt(
  text: string,
  format: Format,
  name: string,
  before: string,
  samples?: Sample[],
): TemplateCompletions | undefined {
  const { workflow } = looseTree(text, format);
  const step = promptUses(workflow).find((use) => use.name === name)?.step;
  return step && templateCompletions(workflow, step, before, samples);
}
