import { isBranch, type Diagram } from '../../src/diagram/diagram.ts';
import { asText } from '../../src/model/json.ts';
import type { Step } from '../../src/model/steps/registry.ts';
import { directionOf } from '../../src/model/workflow/workflow.ts';
import { toMermaid } from '../../src/views/mermaid.ts';

/** A step, an arm or a lane. */
type Drawn = { id: string; needs: string[]; runSteps?: unknown[]; cases?: unknown[]; [field: string]: unknown };

/** The Mermaid of what is drawn, which may be unsaved or half written. */
export function mermaidOf({ boxes, links }: Diagram): string {
  const steps = new Map<string, Drawn>();
  const main: unknown[] = [];
  for (const box of boxes) {
    const { id, kind, name, fields, parent } = box;
    if (kind === 'start') continue;
    const { when, until, max } = fields;
    const type = asText(fields.type ?? '').toLowerCase();
    const step: Drawn = {
      id: name,
      type,
      needs: [],
      when,
      until,
      max,
      ...(isBranch(box) ? { cases: [] } : { runSteps: [] }),
    };
    steps.set(id, step);
    const holder = steps.get(parent ?? '');
    if (kind !== 'lane') (holder?.cases ?? holder?.runSteps ?? main).push(step);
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
