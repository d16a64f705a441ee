import { asText, isObject, member, type Json, type JsonObject, type Path } from '../json.ts';
import { innerSteps, recordOf, stepRecords } from '../steps/registry.ts';
import { PROMPT_TEXT } from '../templates/references.ts';
import { isLoopFile } from './loop-file.ts';
import { sections } from './workflow.ts';

/** The texts of prompt files, by their names as the workflow has them. */
export type PromptTexts = Record<string, string>;

/** An agent step or a loop's phase that has a `promptFile`. */
export interface PromptUse {
  name: string;
  holder: JsonObject;
  path: Path;
  /** The step that is or has the holder. A loop's own file has none. */
  step?: Path;
}

export const isPromptName = (name: string): boolean => /\.(md|txt)$/i.test(name);

export function promptTextsOf(files: readonly { name: string; prompt?: string }[] = []): PromptTexts {
  return Object.fromEntries(files.flatMap(({ name, prompt }) => (prompt === undefined ? [] : [[name, prompt]])));
}

/** The definition may be half written. */
export function promptUses(definition: Json): PromptUse[] {
  const uses: PromptUse[] = [];
  const itemsOf = (value: unknown, name: string): [number, unknown][] => {
    const list = member(value, name);
    return Array.isArray(list) ? [...list.entries()] : [];
  };
  function add(holder: unknown, path: Path, step?: Path): void {
    if (isObject(holder) && (holder.promptFile ?? null) !== null)
      uses.push({ name: asText(holder.promptFile!), holder, path, step });
  }
  function addPhases(loop: unknown, step?: Path): void {
    for (const [index, phase] of itemsOf(loop, 'phases')) add(phase, [...(step ?? []), 'phases', index], step);
  }
  // An alias can make a step its own ancestor.
  function visit(step: unknown, path: Path, around: unknown[]): void {
    if (around.includes(step)) return;
    const record = recordOf(step);
    if (record === stepRecords.agent) add(step, path, path);
    if (record === stepRecords.loop) addPhases(step, path);
    for (const inner of innerSteps(step)) visit(inner.step, [...path, ...inner.path], [...around, step]);
  }
  if (isLoopFile(definition)) addPhases(definition);
  for (const section of sections)
    for (const [index, step] of itemsOf(definition, section)) visit(step, [section, index], []);
  return uses;
}

/** Puts each prompt file's text in its step, in place, so that its templates count as the step's own. */
export function attachPrompts(definition: Json, texts: PromptTexts): void {
  if (Object.keys(texts).length === 0) return;
  for (const { name, holder } of promptUses(definition))
    if (Object.hasOwn(texts, name)) holder[PROMPT_TEXT] = texts[name]!;
}

/** Takes out what `attachPrompts` put in, and gives each text as it then stood. */
export function detachPrompts(definition: Json): { name: string; text: string }[] {
  return promptUses(definition).flatMap(({ name, holder }) => {
    const text = holder[PROMPT_TEXT];
    Reflect.deleteProperty(holder, PROMPT_TEXT);
    return typeof text === 'string' ? { name, text } : [];
  });
}
