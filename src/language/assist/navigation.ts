import type { Path } from '../../model/json.ts';
import { idOf } from '../../model/steps/registry.ts';
import type { PromptTexts } from '../../model/workflow/prompt-files.ts';
import { editsFor } from '../edit/edits-for.ts';
import { refusal } from '../edit/refusal.ts';
import { allLists } from '../edit/step-lists.ts';
import type { TextEdit } from '../edit/text/source.ts';
import type { Format } from '../parse/parse-document.ts';
import type { Span } from '../parse/source-document.ts';
import { holds, looseTree, type LooseTree } from './loose-tree.ts';
import { mentionsIn, type Mention } from './mentions.ts';
import { levelsAt, roundStepsAt, stepNamed } from './scope.ts';

/** A step, an input or a workflow that is named at the caret. */
export interface Named extends Span {
  kind: string;
  name: string;
  /** Where this file declares it. */
  declaration?: Span;
  uses: Span[];
}

/** The path of the step that a mention under `steps` refers to. */
export function referencedStep(
  { workflow }: LooseTree,
  { names: [root, id], step, declares }: Mention,
): Path | undefined {
  if (root === 'previous' && step) return roundStepsAt(workflow, step).find((each) => idOf(each.step) === id)?.path;
  if (root !== 'steps' || id === undefined) return undefined;
  if (declares) return step;
  if (step) return stepNamed(levelsAt(workflow, step), id)?.path;
  return allLists(workflow)
    .flat()
    .find((located) => idOf(located.step) === id)?.path;
}

export function mentionAt(tree: LooseTree, offset: number): Mention | undefined {
  return mentionsIn(tree).find((mention) => holds(mention, offset));
}

export function namedAt(text: string, format: Format, offset: number): Named | undefined {
  const tree = looseTree(text, format);
  const mention = mentionAt(tree, offset);
  if (mention?.names.length !== 2) return undefined;
  const kindOf = ([root]: string[]): string => (root === 'previous' ? 'steps' : root!);
  const [kind, name] = [kindOf(mention.names), mention.names[1]!];
  const meant = referencedStep(tree, mention)?.join();
  const same = mentionsIn(tree)
    .filter(({ names }) => names.length === 2 && kindOf(names) === kind && names[1] === name)
    .filter((other) => referencedStep(tree, other)?.join() === meant);
  const spanOf = ({ start, end }: Span): Span => ({ start, end });
  const declaration = same.find(({ declares }) => declares);
  const uses = same.filter(({ declares }) => !declares).map(spanOf);
  return { kind, name, ...spanOf(mention), declaration: declaration && spanOf(declaration), uses };
}

function renamable(text: string, format: Format, offset: number): { mention: Mention; path: Path } {
  const tree = looseTree(text, format);
  const mention = mentionAt(tree, offset);
  const path = mention?.names.length === 2 && referencedStep(tree, mention);
  if (!path) throw refusal("Only a step can be renamed. Put the caret on a step's id.");
  if (typeof path.at(-1) !== 'number') throw refusal('No other step can name a "runStep". Type over its id.');
  return { mention, path };
}

/** Throws a `BatonError` that says why, where nothing can be renamed. */
export function renameSpan(text: string, format: Format, offset: number): Span {
  const { start, end } = renamable(text, format, offset).mention;
  return { start, end };
}

export function rename(text: string, format: Format, offset: number, to: string, prompts?: PromptTexts): TextEdit[] {
  const { mention, path } = renamable(text, format, offset);
  return editsFor(text, format, { kind: 'renameStep', list: path.slice(0, -1), id: mention.names[1]!, to }, prompts);
}
