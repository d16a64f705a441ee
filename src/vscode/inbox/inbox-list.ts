import { asksAboutChanges } from '../../model/run/events.ts';
import type { Services } from '../services.ts';
import { formatTime } from '../ui/run-labels.ts';
import type { InboxList } from './protocol.ts';
import { idOf, waitingIn } from './questions.ts';

export async function inboxList({ activeRuns }: Services): Promise<InboxList> {
  const lists = await activeRuns.all();
  const items = waitingIn(lists).map((waiting) => {
    const { workspace, run, question } = waiting;
    return {
      id: idOf(waiting),
      root: workspace.folder.uri.fsPath,
      runId: run.runId,
      workflowId: run.workflowId,
      question,
      about: [run.title, formatTime(question.askedAt), lists.length > 1 && workspace.folder.name]
        .filter(Boolean)
        .join(' · '),
      reviewable: run.reviewable === true && asksAboutChanges(question),
    };
  });
  const errors = lists.flatMap(({ workspace, error }) =>
    error ? `The runs of ${workspace.folder.name} cannot be read. ${error}` : [],
  );
  return { items, errors };
}
