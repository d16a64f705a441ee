import type { App } from '../app/api.ts';
import { BatonError, messageOf } from '../model/errors.ts';
import type { OpenQuestion } from '../model/fold-run.ts';
import type { RunReport } from '../model/run.ts';
import type { Progress } from './progress.ts';
import { reportText } from './report-text.ts';
import { exitCodes, type Outcome } from './session.ts';
import { indented, plain, tell } from './text.ts';

/** Returns whether the run may have moved on. Someone else's answer ends the asking. */
async function putToPerson(app: App, runId: string, question: OpenQuestion): Promise<boolean> {
  const { askOnTerminal } = await import('./ask-on-terminal.ts');
  const gone = new AbortController();
  const look = async (): Promise<void> => {
    if (!(await app.run(runId)).questions.some(({ key }) => key === question.key)) gone.abort();
  };
  const unwatch = app.watch(() => void look().catch(() => undefined), { workflows: false });
  const request = await askOnTerminal(question, gone.signal).finally(unwatch);
  if (!request) return gone.signal.aborted;
  await app.resume(runId, request).catch((error: unknown) => {
    if (!(error instanceof BatonError)) throw error;
    tell(indented(error.message, '  '));
  });
  return true;
}

/** Stays with a run until it ends or waits for a person who is not at this terminal. Ctrl+C cancels it. */
export async function attend(app: App, runId: string, progress?: Progress): Promise<Outcome> {
  process.once('SIGINT', () => {
    tell('Cancelling. Press Ctrl+C again to leave at once.');
    process.once('SIGINT', () => process.kill(process.pid, 'SIGTERM'));
    app.cancel(runId).catch((error: unknown) => tell(plain(messageOf(error))));
  });
  const interactive = process.stdin.isTTY && process.stderr.isTTY && !process.env.BATON_AGENT;
  let report: RunReport;
  do report = await (progress ? progress.during(app.settled(runId)) : app.settled(runId));
  while (interactive && report.questions[0] && (await putToPerson(app, runId, report.questions[0])));
  const code =
    report.status === 'completed' ? exitCodes.ok : report.questions.length > 0 ? exitCodes.waiting : exitCodes.failed;
  return { json: report, text: () => reportText(report, { listSteps: false }), code };
}
