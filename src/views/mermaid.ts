import { innerSteps, type Step } from '../model/steps/registry.ts';
import { directionOf, stepsIn, type Section, type Workflow } from '../model/workflow/workflow.ts';
import { armWords, wayBackWords } from './flow-words.ts';

const SHAPES: Record<string, [open: string, close: string]> = { suspend: ['([', '])'], agent: ['{{', '}}'] };
const LANES = { onFailure: 'On failure', finally: 'Finally', onWait: 'On wait' };
const PLAIN_ID = /^[a-z][a-z\d]*([-_][a-z\d]+)*$/i;
const KEYWORD =
  /^(end|(sub)?graph|flowchart|class(Def)?|(link)?style|click|call|href|default|interpolate|acc(Title|Descr))\b|direction/i;

/** Mermaid parses markup in a label, and even the statement `direction TB`, so these are escaped as entities. */
function quoted(text: string): string {
  const unsafe = /[^\p{L}\p{M}\p{N} ().,_-]|(?<=direction) |(?<![\p{L}\p{N}])_/gu;
  return `"${text.replace(unsafe, (character) => `#${character.codePointAt(0)};`)}"`;
}

/** A workflow as a Mermaid flowchart. A container is a subgraph, and so are a script's phases and each clean-up lane. */
export function toMermaid(workflow: Pick<Workflow, Section | 'direction'>): string {
  const lines = [directionOf(workflow) === 'right' ? 'graph LR' : 'graph TD'];
  const taken = new Set<string>();

  function nodeName(id: string): string {
    // No plain id has two underscores in a row.
    const name = PLAIN_ID.test(id) && !KEYWORD.test(id) && !taken.has(id) ? id : `n__${taken.size}`;
    taken.add(name);
    return name;
  }

  /** `wayBack` labels the arrows from the steps that end a round to those that begin one. */
  function subgraph(name: string, title: string, steps: readonly Step[], indent: string, wayBack?: string): void {
    lines.push(`${indent}subgraph ${name}[${title}]`);
    const names = list(steps, `${indent}  `);
    if (wayBack) {
      const awaited = new Set(steps.flatMap(({ needs }) => needs));
      const all = (some: Step[]): string => some.map(({ id }) => names.get(id)).join(' & ');
      const [lasts, firsts] = [steps.filter(({ id }) => !awaited.has(id)), steps.filter(({ needs }) => !needs[0])];
      if (lasts[0] && firsts[0]) lines.push(`${indent}  ${all(lasts)} -.->|${quoted(wayBack)}| ${all(firsts)}`);
    }
    lines.push(`${indent}end`);
  }

  function arms(name: string, label: string, { cases }: Step<'branch'>, indent: string): void {
    const fork = nodeName('');
    lines.push(`${indent}subgraph ${name}[${label}]`, `${indent}  ${fork}{" "}`);
    cases.forEach((each, index) => {
      const arm = nodeName('');
      subgraph(arm, quoted(each.id), each.runSteps ?? [], `${indent}  `);
      lines.push(`${indent}  ${fork} -->|${quoted(armWords(each, index === cases.length - 1))}| ${arm}`);
    });
    lines.push(`${indent}end`);
  }

  function phases(name: string, label: string, all: readonly { title: string }[], indent: string): void {
    const chain = all.map(({ title }) => `${nodeName('')}[${quoted(title)}]`).join(' --> ');
    lines.push(`${indent}subgraph ${name}[${label}]`, `${indent}  ${chain}`, `${indent}end`);
  }

  function list(steps: readonly Step[], indent: string): Map<string, string> {
    const names = new Map(steps.map(({ id }) => [id, nodeName(id)]));
    for (const step of steps) {
      const [name, label] = [names.get(step.id)!, quoted(`${step.id} (${step.type})`)];
      const inner = innerSteps(step).map((entry) => entry.step as Step);
      const [open, close] = SHAPES[step.type] ?? ['[', ']'];
      if (step.type === 'branch') arms(name, label, step, indent);
      else if (inner.length > 0)
        subgraph(name, label, inner, indent, step.type === 'repeat' ? wayBackWords(step) : undefined);
      else if (step.type === 'script' && step.phases?.length) phases(name, label, step.phases, indent);
      else lines.push(`${indent}${name}${open}${label}${close}`);
    }
    for (const { id, needs } of steps)
      for (const need of needs) lines.push(`${indent}${names.get(need)} --> ${names.get(id)}`);
    return names;
  }

  list(workflow.steps, '  ');
  for (const lane of ['onFailure', 'finally', 'onWait'] as const)
    if (stepsIn(workflow, lane).length > 0)
      subgraph(nodeName(lane), quoted(LANES[lane]), stepsIn(workflow, lane), '  ');
  return lines.join('\n');
}
