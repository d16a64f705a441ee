import { nearest, offer } from '../../model/errors.ts';
import type { Workflow } from '../../model/workflow/workflow.ts';
import type { Finding } from './findings.ts';

/** A finding whose path is for the caller to give. */
export type Fault = Omit<Finding, 'path'>;

export function unknownName(code: string, what: string, name: string, known: string[]): Fault {
  return { code, message: `${what}${offer(name, known)}`, within: [name], suggestion: nearest(name, known) };
}

export function unknownStep(id: string, lists: readonly ReadonlyMap<string, unknown>[]): Fault {
  const known = lists.flatMap((list) => [...list.keys()]);
  return unknownName('unknown-step', `There is no step "${id}".`, id, known);
}

export function unknownInput(name: string, { inputs }: Workflow, supplied: string[]): Fault {
  return unknownName('unknown-input', `"${name}" is not in "inputs".`, name, [...Object.keys(inputs), ...supplied]);
}
