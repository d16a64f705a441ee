import type { Trigger, TriggerView } from '../model/workflow/triggers.ts';
import { nextTime } from './schedule/times.ts';
import { scheduleWords } from './schedule/words.ts';

/** A trigger in plain words. */
export function viewOf(trigger: Trigger): TriggerView {
  const { kind } = trigger;
  if (kind === 'webhook') return { kind, words: 'When its webhook is called' };
  if (kind === 'schedule') return { kind, words: scheduleWords(trigger), next: nextTime(trigger, Date.now()) };
  const { patterns } = trigger;
  const files = patterns.filter((pattern) => !pattern.startsWith('!')).join(' or ');
  const spared = patterns.flatMap((pattern) => (pattern.startsWith('!') ? pattern.slice(1) : [])).join(' and ');
  const happens = trigger.event === 'file.save' ? 'is saved' : 'changes';
  return { kind, words: `When ${files} ${happens}${spared && `, except ${spared}`}` };
}
