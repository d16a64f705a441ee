import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { BatonError, offer } from '../../model/errors.ts';
import { hasEnded } from '../../model/run/events.ts';
import type { RunState, StepView } from '../../model/run/fold-run.ts';
import { labelOf, messageKey } from '../../model/run/keys.ts';
import { shortId } from '../../model/run/summary.ts';
import { summaryOf, type RunRow } from '../../store/history.ts';
import { markSteered } from '../../temporal/messages.ts';
import { isListening } from '../../views/has-session.ts';
import { titleOf } from '../../views/labels.ts';
import type { Said } from '../api.ts';
import type { Workspace } from '../workspace.ts';
import { isNamed } from './state-cache.ts';

const [POLL_MS, PATIENCE_MS] = [50, 20_000];
const LONGEST_MESSAGE = 100_000;

const titleIn = ({ steps }: RunState, { key }: StepView): string => titleOf(key, { at: (each) => steps.get(each) });

/** Two calls of a script may have one label, and are then told apart by their keys. */
function namesOf(state: RunState, steps: StepView[]): string[] {
  const titles = steps.map((step) => titleIn(state, step));
  return titles.map((title, at) =>
    titles.indexOf(title) === titles.lastIndexOf(title) ? title : labelOf(steps[at]!.key),
  );
}

function listenerIn(row: RunRow, state: RunState, name: string | undefined): StepView {
  if (state.cancelling) throw new BatonError('not-listening', `Run ${shortId(row.id)} is being cancelled.`);
  const working = [...state.steps.values()].filter(isListening);
  if (working.length === 0) {
    const why = row.ended_at === null ? '' : `: it is ${row.status}`;
    throw new BatonError('not-listening', `No agent is at work in run ${shortId(row.id)}${why}. Nothing was sent.`);
  }
  const isMeant = (step: StepView): boolean =>
    name === undefined ||
    isNamed(step.key, name) ||
    [step.id, step.detail?.call?.label, titleIn(state, step)].includes(name);
  const meant = working.filter(isMeant);
  if (meant.length === 1) return meant[0]!;
  if (meant.length === 0)
    throw new BatonError('not-listening', `No agent is at work in "${name}".${offer(name!, namesOf(state, working))}`);
  const names = namesOf(state, meant).map((each) => `"${each}"`);
  throw new BatonError('ambiguous-step', `Several agents are at work: ${names.join(', ')}. Name one with --step.`);
}

/** Stores a message as a signal, and waits until the journal says what came of it. */
export async function say(workspace: Workspace, row: RunRow, text: string, name?: string): Promise<Said> {
  const { history, views, supervisor, cluster } = workspace;
  if (text.trim() === '') throw new BatonError('bad-usage', 'The message is empty.');
  if (text.length > LONGEST_MESSAGE)
    throw new BatonError(
      'bad-usage',
      `A message may have ${LONGEST_MESSAGE} characters. Put more in a file, and name that.`,
    );
  const state = views.state(row);
  const listener = listenerIn(row, state, name);
  const isOnCluster = summaryOf(row).cluster !== undefined;
  if (isOnCluster) markSteered(cluster.store, row.id);
  else if (supervisor.isStranded(row))
    throw new BatonError(
      'not-listening',
      `Run ${shortId(row.id)} has lost its process. Resume it first. Nothing was sent.`,
    );
  const [key, step] = [messageKey(listener.key, randomUUID()), titleIn(state, listener)];
  const message = { key, output: { text: text.trim() } };
  // A cluster's run may have no mirror at the moment, and only a mirror passes a signal on.
  await (isOnCluster ? supervisor.signal(row, [message]) : supervisor.tell(row, message));
  for (const end = Date.now() + PATIENCE_MS; Date.now() < end; await sleep(POLL_MS)) {
    const now = views.state(history.row(row.id));
    const { heard, status } = now.steps.get(listener.key)!;
    if (heard?.[key]) return { runId: row.id, step, taken: true };
    if (heard?.[key] === false || hasEnded(status) || hasEnded(now.status))
      throw new BatonError('too-late', `The agent of "${step}" had just finished, so it did not get the message.`);
  }
  return { runId: row.id, step, taken: false };
}
