import { asText, valueAt, type Path } from '../../model/json.ts';
import { continuedStep } from '../../model/steps/agent.ts';
import { placeholdersOf } from '../../model/templates/template.ts';
import { spanInScalar } from '../parse/scalar-span.ts';
import { parseScript } from '../parse/script-syntax.ts';
import type { Span } from '../parse/source-document.ts';
import { placeAt } from './field-at.ts';
import { everyWritten, spelling, withoutQuotes, type LooseTree, type Written } from './loose-tree.ts';
import { scopePathOf } from './scope.ts';
import { segmentsIn } from './template-path.ts';

/**
 * A place where a name is written. `names` is its path as a template would have it, such as `steps.build.stdout`. A
 * named workflow is under `workflows`.
 */
export interface Mention extends Span {
  names: string[];
  /** The step that contains it, or the place whose names its field sees. */
  step?: Path;
  declares?: boolean;
}

function inTemplate(text: string, node: Written): Mention[] {
  const source = spelling(text, node);
  return placeholdersOf(source).flatMap((placeholder) => {
    const from = node.start + placeholder.start + 2;
    const segments = segmentsIn(source.slice(placeholder.start + 2, placeholder.end - 2));
    return segments.map(({ names, start, end }) => ({ names, start: from + start, end: from + end }));
  });
}

function inScript(text: string, node: Written, script: string): Mention[] {
  const parsed = parseScript(script);
  return ('reads' in parsed ? parsed.reads : []).flatMap(({ root, name, ...read }) => {
    const span = spanInScalar(text.slice(node.start, node.end), { text: script, ...read });
    return span ? [{ names: [root, name], start: node.start + span.start, end: node.start + span.end }] : [];
  });
}

function mentionsOf({ text, workflow }: LooseTree, node: Written): Mention[] {
  const { path, key, value, kind } = node;
  if (key && path.length === 2 && (path[0] === 'inputs' || path[0] === 'layout')) {
    const declares = path[0] === 'inputs';
    return [{ names: [declares ? 'inputs' : 'steps', String(path[1])], declares, ...withoutQuotes(text, key) }];
  }
  if (value === null || (kind !== 'scalar' && kind !== 'bare')) return [];
  const whole = (root: string): Mention => ({ names: [root, asText(value)], ...withoutQuotes(text, node) });
  if (path[0] === 'secrets') return [whole('inputs')];
  const { step, owner, field } = placeAt(workflow, path);
  if (!step || !owner) return [];
  const name = path[step.length];
  let found: Mention[] = [];
  if (name === 'id') found = [{ ...whole('steps'), declares: true }];
  else if (owner.editor === 'step-ids') found = [whole('steps')];
  else if (owner.editor === 'javascript') found = inScript(text, node, asText(value));
  else if ((owner.template ?? field?.template) && asText(value).includes('{{')) found = inTemplate(text, node);
  else if (name === 'session' && continuedStep(valueAt(workflow, step))) found = [whole('steps')];
  else if (name === 'workflow') found = [whole('workflows')];
  return found.map((mention) => ({ ...mention, step: scopePathOf(workflow, step, path.slice(step.length)) }));
}

const known = new WeakMap<LooseTree, Mention[]>();

export function mentionsIn(tree: LooseTree): Mention[] {
  if (!known.has(tree))
    known.set(
      tree,
      everyWritten(tree.root).flatMap((node) => mentionsOf(tree, node)),
    );
  return known.get(tree)!;
}
