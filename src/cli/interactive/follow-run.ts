import type { App } from '../../app/api.ts';
import { shownQuestions } from '../../app/runs/shown-questions.ts';
import { BatonError, messageOf } from '../../model/errors.ts';
import type { OpenQuestion } from '../../model/run/fold-run.ts';
import { isAside, type Key } from '../../model/run/keys.ts';
import { shortId, type RunReport } from '../../model/run/summary.ts';
import { undoText } from '../commands/undo.ts';
import { exitCodes, type CommandResult } from '../command-context.ts';
import type { Progress } from '../output/progress.ts';
import { questionText } from '../output/question.ts';
import { artifactsText, keptText, reportText } from '../output/report.ts';
import { indented, plain, printStatus } from '../output/text.ts';
import { leave, stoppingOnSignal } from '../signals.ts';
import { answerRun, isInteractive } from './answer.ts';

/** Returns whether the question was answered. An answer from another process closes the prompt. */
async function promptFor(app: App, runId: string, question: OpenQuestion): Promise<boolean> {
  const { askOnTerminal } = await import('./prompts.ts');
  const gone = new AbortController();
  const look = async (): Promise<void> => {
    if (!(await app.run(runId)).questions.some(({ key }) => key === question.key)) gone.abort();
  };
  const unwatch = app.watch(() => void look().catch(() => undefined), { workflows: false });
  const [shown] = await shownQuestions(app, { runId, questions: [question] });
  const request = await askOnTerminal(shown!, gone.signal).finally(unwatch);
  const stands = !request && gone.signal.aborted && (await app.standingAnswer(runId, question.key));
  if (stands) printStatus(indented(stands, '  '));
  if (!request) return gone.signal.aborted;
  return answerRun(app, runId, request).catch((error: unknown) => {
    if (!(error instanceof BatonError)) throw error;
    printStatus(indented(error.message, '  '));
    return true;
  });
}

/** Resolves with a question that a running agent has open, and that is not among the `seen`. */
function nextAside(app: App, runId: string, seen: Set<Key>, signal: AbortSignal): Promise<OpenQuestion> {
  return new Promise((resolve, reject) => {
    const look = async (): Promise<void> => {
      const found = (await app.run(runId)).questions.find(({ key }) => isAside(key) && !seen.has(key));
      if (found) resolve(found);
    };
    const unwatch = app.watch(() => void look().catch(reject), { workflows: false });
    signal.addEventListener('abort', unwatch);
    look().catch(reject);
  });
}

/** An agent's question is lost when this process exits, so it keeps waiting even where it cannot prompt for the answer. */
async function untilSettled(app: App, runId: string, interactive: boolean, progress?: Progress): Promise<RunReport> {
  const settled = app.settled(runId);
  const seen = new Set<Key>();
  for (;;) {
    const over = new AbortController();
    const news = Promise.race([settled, nextAside(app, runId, seen, over.signal)]).finally(() => over.abort());
    const next = await (progress ? progress.during(news) : news);
    if ('runId' in next) return next;
    seen.add(next.key);
    if (!interactive || !(await promptFor(app, runId, next))) printStatus(`${questionText(runId, next)}\n`);
  }
}

/**
 * Follows a run until it ends or waits for a person who is not at this terminal. Ctrl+C, SIGTERM and SIGHUP cancel it
 * while it works. A run that only waits for an answer is left waiting.
 */
export async function followRun(app: App, runId: string, progress?: Progress): Promise<CommandResult> {
  let cancelling = false;
  const cancel = (): void => {
    if (cancelling) return;
    cancelling = true;
    printStatus('Cancelling. Press Ctrl+C again to leave at once.');
    app.cancel(runId).catch((error: unknown) => printStatus(plain(messageOf(error))));
  };
  process.on('SIGINT', () => (cancelling ? leave(app) : cancel()));
  const { status, queued, workflow } = await app.run(runId);
  if (status === 'pending' && queued)
    printStatus(
      workflow.overlap === 'restart'
        ? `It starts once run ${shortId(queued.behind)}, which it replaces, has been cancelled.`
        : `Waiting its turn behind run ${shortId(queued.behind)}. "baton cancel ${shortId(queued.behind)}" ends that one.`,
    );
  const interactive = isInteractive();
  let report: RunReport;
  do report = await stoppingOnSignal(cancel, untilSettled(app, runId, interactive, progress));
  while (interactive && report.questions[0] && (await promptFor(app, runId, report.questions[0])));
  const code =
    report.status === 'completed' && !report.unverified
      ? exitCodes.ok
      : report.questions.length > 0
        ? exitCodes.waiting
        : exitCodes.failed;
  const artifacts = progress && (await app.artifacts(runId).catch(() => undefined));
  const note = ((artifacts ? artifactsText(artifacts) : '') + keptText(report) + (await undoText(app, report))).slice(
    1,
  );
  return { json: report, note, text: () => reportText(report, { listSteps: false }), code };
}
