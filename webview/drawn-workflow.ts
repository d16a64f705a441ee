import { valueAt, type JsonObject } from '../src/model/json.ts';
import { useCanvas } from './store.ts';

let last: { boxes: unknown; workflow: JsonObject } | undefined;

/** The workflow, put together from its boxes, each of which comes after the box that holds it. */
export function drawnWorkflow(): JsonObject {
  const { boxes } = useCanvas.getState();
  if (last?.boxes === boxes) return last.workflow;
  const workflow: JsonObject = {};
  for (const { kind, path, list, fields } of boxes.values()) {
    if (kind === 'start') Object.assign(workflow, fields);
    if (kind === 'start' || kind === 'lane') continue;
    const at = list ?? path;
    const parent = valueAt(workflow, at.slice(0, -1)) as JsonObject;
    // A branch's arms take the places of its cases.
    const copy = { ...fields, ...(Array.isArray(fields.cases) && { cases: [...fields.cases] }) };
    if (list) ((parent[at.at(-1)!] ??= []) as JsonObject[]).push(copy);
    else parent[at.at(-1)!] = copy;
  }
  last = { boxes, workflow };
  return workflow;
}
