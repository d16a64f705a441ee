import { nearest } from '../../model/errors.ts';
import { stepRecords } from '../../model/steps/registry.ts';
import { roots, type Root } from '../../model/templates/expression.ts';
import { parseTemplate, placeholdersOf } from '../../model/templates/template.ts';
import { outputsOf, runMembers } from './template-names.ts';
import type { TemplateScope } from './template-scope.ts';
import type { Fault } from './unknown-name.ts';

/** After a `$` the braces are GitHub's or JavaScript's. */
const BRACES = /(?<!\$)\{\{([^{}]{1,2000})\}\}/g;
const QUOTED_OR_PATH =
  /'[^']*'|"[^"]*"|(?<![\p{L}\p{N}_.$#/>-])([\p{L}_][\p{L}\p{N}_-]*)(?:\.([\p{L}\p{N}_-]+)|\[['"]([^'"]+)['"]\])?/gu;
const OTHER_WORDS_FOR_INPUTS = /^(args?|vars?|params?|parameters)$/;
const LONE_PATH = /^\s*[\p{L}\p{N}_.[\]-]+\s*$/u;

const isInput = (name: string, { workflow, supplied }: TemplateScope): boolean =>
  supplied.includes(name) || Object.hasOwn(workflow.inputs, name);

const hasMember: Record<Root, (name: string, scope: TemplateScope) => boolean> = {
  inputs: (name, scope) => scope.workflow.openInputs === true || isInput(name, scope),
  steps: (id, { lists }) => lists.some((list) => list.has(id)),
  previous: (id, { rounds = [] }) => rounds.some((list) => list.has(id)),
  env: (name) => /^[A-Z][A-Z\d_]+$/.test(name),
  run: (name) => Object.hasOwn(runMembers, name),
};

/** A short root is near too many words, such as `dev` and `fun`, so it may differ only by letter case or an `s`. */
function rootNear(word: string): Root | undefined {
  const root = nearest(word, roots) as Root | undefined;
  return root && (root.length > 3 || word.toLowerCase().replace(/s$/, '') === root) ? root : undefined;
}

/** What should stand in place of the first word of a path. */
function correctionOf(word: string, next: string | undefined, scope: TemplateScope): string | undefined {
  if (next === undefined || roots.some((root) => root === word)) return undefined;
  if (OTHER_WORDS_FOR_INPUTS.test(word) && isInput(next, scope)) return 'inputs';
  const root = rootNear(word);
  if (root && hasMember[root](next, scope)) return root;
  const target = scope.lists.find((list) => list.has(word))?.get(word);
  return target?.sound && Object.hasOwn(outputsOf(stepRecords[target.step.type]), next) ? `steps.${word}` : undefined;
}

/**
 * Braces that would stay text, though they name a real input or step: `{{input.dir}}`, `{{build.stdout}}`. An input's
 * bare name is only a warning, since another tool's template may use the same word, and none where the text fills it in.
 */
export function nearMisses(text: string, scope: TemplateScope): Fault[] {
  if (parseTemplate(text).parts.every((part) => typeof part !== 'string' || !part.includes('{{'))) return [];
  const ours = placeholdersOf(text);
  return [...text.matchAll(BRACES)].flatMap(({ 0: whole, 1: source = '', index }) => {
    if (ours.some(({ start, end }) => start <= index && index < end)) return [];
    return [...source.matchAll(QUOTED_OR_PATH)].flatMap(({ 1: word, 2: dotted, 3: quoted, index: offset }): Fault[] => {
      if (word === undefined) return [];
      const sure = correctionOf(word, dotted ?? quoted, scope);
      const isBareInput = LONE_PATH.test(source) && isInput(word, scope) && !text.includes(`inputs.${word}`);
      if (!sure && !isBareInput) return [];
      const suggestion = sure ?? `inputs.${word}`;
      const meant = `{{${source.slice(0, offset)}${suggestion}${source.slice(offset + word.length)}}}`;
      const message = `${whole} would stay as it is, with no value put in. Did you mean ${meant}? To keep it as text, start it with {{ '{{' }}.`;
      const start = index + 2 + offset;
      const inside = { text, start, end: start + word.length };
      return [{ code: 'bad-template', message, inside, suggestion, ...(!sure && { severity: 'warning' }) }];
    });
  });
}
