import { asksAboutChanges } from '../../model/run/events.ts';
import type { Services } from '../services.ts';
import { formatTime } from '../ui/run-labels.ts';
import type { InboxList } from './protocol.ts';
import { idOf, waitingIn } from './questions.ts';

/** Services are read from each run's journal, so only where the list `isShown`. */
export async function inboxList({ activeRuns }: Services, isShown: boolean): Promise<InboxList> {
  const lists = await activeRuns.all();
  const items = waitingIn(lists).map(async (waiting) => {
    const { workspace, run, question } = waiting;
    // The run may be deleted meanwhile, and the next list then lacks it.
    const services =
      isShown && question.kind === 'approval'
        ? await workspace.app.services(run.runId).catch(() => undefined)
        : undefined;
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
      services,
    };
  });
  const errors = lists.flatMap(({ workspace, error }) =>
    error ? `The runs of ${workspace.folder.name} cannot be read. ${error}` : [],
  );
  return { items: await Promise.all(items), errors };
}
