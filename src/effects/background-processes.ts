import { isWithin, sectionKey, type Key } from '../model/run/keys.ts';
import { endTree } from '../system/process-tree.ts';

const markerOf = (runId: string): string => `BATON_RUN_${runId.replace(/\W/g, '')}`;

/** The variable by which a cancel finds what a step left in the background. What `finally` starts is meant to stay. */
export function runMarker(runId: string, key: Key): Record<string, string> {
  return isWithin(key, sectionKey('finally')) ? {} : { [markerOf(runId)]: '1' };
}

export function endLeftovers(runId: string): Promise<void> {
  return endTree({ marker: markerOf(runId) });
}
