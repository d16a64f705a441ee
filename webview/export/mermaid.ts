import type { Diagram } from '../../src/diagram/diagram.ts';
import { asText } from '../../src/model/json.ts';
import type { Step } from '../../src/model/steps/registry.ts';
import { directionOf } from '../../src/model/workflow/workflow.ts';
import { toMermaid } from '../../src/views/mermaid.ts';

/** The Mermaid of what is drawn, which may be unsaved or half written. */
export function mermaidOf({ boxes, links }: Diagram): string {
  const steps = new Map<string, { id: string; type: string; needs: string[]; runSteps: unknown[] }>();
  const main: unknown[] = [];
  for (const { id, kind, name, fields, parent } of boxes) {
    if (kind === 'start') continue;
    const step = { id: name, type: asText(fields.type ?? '').toLowerCase(), needs: [], runSteps: [] };
    steps.set(id, step);
    if (kind !== 'lane') (parent === undefined ? main : steps.get(parent)!.runSteps).push(step);
  }
  for (const { source, target, kind } of links)
    if (kind !== 'start') steps.get(target)!.needs.push(steps.get(source)!.id);
  const lane = (name: string): Step[] => (steps.get(`#${name}`)?.runSteps ?? []) as Step[];
  const direction = directionOf(boxes[0]?.fields);
  return toMermaid({
    direction,
    steps: main as Step[],
    onFailure: lane('onFailure'),
    finally: lane('finally'),
    onWait: lane('onWait'),
  });
}
