import type { Supervisor } from '../../local/supervisor.ts';
import type { JsonObject } from '../../model/json.ts';
import type { Choice } from '../../model/run/events.ts';
import { stepIdOf, type Key } from '../../model/run/keys.ts';
import type { History, RunRow } from '../../store/history.ts';
import { askerOf } from '../../views/labels.ts';
import { isNamed } from './state-cache.ts';

const DONE: Partial<Record<Choice, string>> = {
  approve: 'approved',
  reject: 'rejected',
  allow: 'allowed',
  always: 'allowed for its step',
  deny: 'denied',
  answer: 'answered',
  decline: 'declined',
};

type Given = { key: Key; at: number; output: JsonObject; title?: string };

/** The answers that the run has taken, oldest first. On Temporal they may differ from those that were sent from here. */
function takenAnswers(history: History, row: RunRow): Given[] {
  const titles = new Map<Key, string | undefined>();
  return history.batches(row, 0).flatMap(({ at, events }) =>
    events.flatMap((event) => {
      if (event.type === 'began' && event.question) titles.set(event.key, event.question.title);
      if (event.type !== 'settled' || !titles.has(event.key) || event.outcome.status !== 'done') return [];
      return { key: event.key, at, output: event.outcome.output, title: titles.get(event.key) };
    }),
  );
}

/** Says how a step's question, or else the run's latest, was answered, to someone whose own answer comes too late. */
export function standingAnswer(
  parts: { history: History; supervisor: Supervisor },
  row: RunRow,
  step?: string,
): string | undefined {
  const taken = takenAnswers(parts.history, row);
  const stored = parts.supervisor.signalsOf(row).filter(({ key }) => !taken.some((one) => one.key === key));
  const last = [...taken, ...stored].findLast(
    ({ key, output, title }: Given) =>
      output.choice && (step === undefined || isNamed(key, step) || [stepIdOf(key), title].includes(step)),
  );
  if (!last) return undefined;
  const choice = last.output.choice as Choice;
  const time = new Date(last.at).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'medium' });
  return `"${askerOf(last)}" was already ${DONE[choice] ?? `answered with "${choice}"`}, on ${time}. The first answer stands.`;
}
