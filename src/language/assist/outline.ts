import { valueAt } from '../../model/json.ts';
import { idOf } from '../../model/steps/registry.ts';
import { sections } from '../../model/workflow/workflow.ts';
import { stepsInside, topLists, type Located } from '../edit/step-lists.ts';
import type { Format } from '../parse/parse-document.ts';
import type { Span } from '../parse/source-document.ts';
import { looseTree, writtenOn, type Written } from './loose-tree.ts';
import { isNamed } from './scope.ts';
import { membersOf, stepDetail } from './template-members.ts';

export interface OutlineEntry extends Span {
  kind: 'section' | 'input' | 'step';
  name: string;
  detail: string;
  /** The part to select. It lies inside the entry. */
  focus: Span;
  children: OutlineEntry[];
}

export function outline(text: string, format: Format): OutlineEntry[] {
  const { root, workflow } = looseTree(text, format);

  function entry(node: Written, focus: Span, about: Omit<OutlineEntry, keyof Span | 'focus'>): OutlineEntry {
    const start = Math.min(node.start, focus.start);
    const end = Math.max(focus.end, node.start + text.slice(node.start, node.end).trimEnd().length);
    return { ...about, name: about.name.trim() || '""', start, end, focus: { start: focus.start, end: focus.end } };
  }

  function ofStep(located: Located): OutlineEntry[] {
    const node = writtenOn(root, located.path);
    if (!node) return [];
    const name = isNamed(located) ? idOf(located.step) : '(no id)';
    const focus = writtenOn(node, ['id']) ?? { start: node.start, end: node.start };
    const children = stepsInside(located).flatMap(ofStep);
    return [entry(node, focus, { kind: 'step', name, detail: stepDetail(located.step), children })];
  }

  function childrenOf(node: Written, name: string): OutlineEntry[] {
    if (name !== 'inputs')
      return topLists(workflow)[(sections as readonly string[]).indexOf(name)]?.flatMap(ofStep) ?? [];
    const details = membersOf(workflow, ['steps'], ['inputs']);
    return node.children.flatMap((input) => {
      const name = String(input.path.at(-1));
      return input.key
        ? entry(input, input.key, { kind: 'input', name, detail: details.get(name) ?? '', children: [] })
        : [];
    });
  }

  return root.children.flatMap((node) => {
    const name = String(node.path[0]);
    const value = valueAt(workflow, node.path);
    const detail = typeof value === 'string' ? value.split('\n', 1)[0]! : '';
    return node.key ? entry(node, node.key, { kind: 'section', name, detail, children: childrenOf(node, name) }) : [];
  });
}
