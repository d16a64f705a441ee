import type { RunSummary } from '../../model/run/summary.ts';
import type { Trigger } from '../../model/workflow/triggers.ts';

export const triggerIcons: Record<Trigger['kind'], string> = { file: 'file', schedule: 'calendar', webhook: 'plug' };

export function isTriggered({ source }: RunSummary): boolean {
  return Object.hasOwn(triggerIcons, source);
}

/** What started a run, such as `src/a.ts saved`. */
export function describeSource({ source, cause }: RunSummary): string {
  if (!cause) return source;
  return source === 'file' || cause.toLowerCase().includes(source) ? cause : `${source}: ${cause}`;
}
