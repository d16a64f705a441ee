import { hash } from 'node:crypto';
import { isInCleanUp, type Key } from '../model/run/keys.ts';
import { endTree } from '../system/process-tree.ts';

const markerOf = (runId: string): string => `BATON_RUN_${runId.replace(/\W/g, '')}`;

/** How a cancel or a timeout finds what a step left in the background. What clean-up starts is meant to stay. */
export function runMarker(runId: string, key: Key): Record<string, string> {
  return isInCleanUp(key) ? {} : { [markerOf(runId)]: '1' };
}

export function endLeftovers(runId: string): Promise<void> {
  return endTree({ marker: markerOf(runId) });
}

/** The try is in the variable's name, not its value, so that a Baton run by a step adds its own markers to this one. */
export function stepMarker(runId: string, key: Key): string {
  return `BATON_STEP_${hash('sha256', `${runId}/${key}`).slice(0, 24)}`;
}
