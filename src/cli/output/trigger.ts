import type { WorkflowEntry } from '../../app/api.ts';
import { plain } from './text.ts';

const STATES = { disabled: 'not enabled', paused: 'paused', armed: 'enabled' };

/** Each trigger in words, with its state and when it is next due. */
export function triggerTexts({ triggers }: Pick<WorkflowEntry, 'triggers'>): string[] {
  return (triggers?.list ?? []).map(({ kind, words, next }) => {
    const due = next === undefined ? 'no time left' : `next ${new Date(next).toLocaleString('sv')}`;
    const tellsTime = kind === 'schedule' && triggers!.state === 'armed';
    return `${plain(words)}: ${STATES[triggers!.state]}${tellsTime ? `, ${due}` : ''}`;
  });
}
