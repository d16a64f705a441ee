import type { Trigger, TriggerView } from '../model/triggers.ts';

export function viewOf(trigger: Trigger): TriggerView {
  return { kind: trigger.kind, words: trigger.kind };
}
