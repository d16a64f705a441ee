import { jsonArgument, typedInputs } from '../app/typed-arguments.ts';
import { BatonError } from '../model/errors.ts';
import { isObject } from '../model/json.ts';
import type { RunQuery, RunSummary } from '../model/run.ts';
import { formatDuration } from '../model/duration.ts';
import { formatUsage } from '../model/usage.ts';
import { attend } from './attend.ts';
import { Progress } from './progress.ts';
import { reportText, shortId } from './report-text.ts';
import type { Outcome, Session } from './session.ts';
import { marked, plain, styled, table } from './text.ts';
import { workflowNamed } from './workflow-commands.ts';

export async function run(
  { app, logs }: Session,
  name: string,
  words: string[],
  options: { args?: string },
): Promise<Outcome> {
  const inputs = options.args === undefined ? {} : jsonArgument('--args', options.args);
  if (!isObject(inputs))
    throw new BatonError('bad-usage', `--args must be a JSON object, such as '{"name": "value"}'.`);
  const runId = await app.start({ workflow: workflowNamed(name), inputs, typed: typedInputs(words), source: 'cli' });
  if (logs) return attend(app, runId);
  process.stderr.write(`${styled('dim', `run ${runId}`, process.stderr)}\n`);
  return attend(app, runId, new Progress(app, runId));
}

export async function resume(
  { app, logs }: Session,
  id: string,
  json: string | undefined,
  { step, answer, ...flags }: { step?: string; answer?: string[]; reject?: boolean; skip?: boolean; always?: boolean },
): Promise<Outcome> {
  if (process.env.BATON_AGENT)
    throw new BatonError(
      'needs-person',
      "Only a person may resume a run, and this is an agent's shell. Ask them to answer in Baton's Runs view or their own terminal.",
    );
  if (answer && json !== undefined) throw new BatonError('bad-usage', 'Give --answer or JSON, not both.');
  const data = json === undefined ? answer : jsonArgument('The answer', json);
  const choice = answer ? 'answer' : (['reject', 'skip', 'always'] as const).find((flag) => flags[flag]);
  const { runId } = await app.run(id);
  const progress = logs ? undefined : new Progress(app, runId);
  await progress?.skipPast();
  await app.resume(runId, { step, data, choice });
  return attend(app, runId, progress);
}

export async function status({ app }: Session, runId: string): Promise<Outcome> {
  const [report, stranded] = await Promise.all([app.report(runId), app.isStranded(runId)]);
  const note = stranded ? `\n\nIt has lost its process. Go on with: baton resume ${shortId(report.runId)}` : '';
  return { json: { ...report, stranded }, text: () => reportText(report, { listSteps: true }) + note };
}

export async function cancel({ app }: Session, runId: string): Promise<Outcome> {
  await app.cancel(runId);
  const report = await app.settled(runId);
  return { json: report, text: () => reportText(report, { listSteps: false }) };
}

export async function deleteRun({ app }: Session, id: string): Promise<Outcome> {
  const { runId, workflowId } = await app.run(id);
  await app.deleteRun(runId);
  return { json: { runId, deleted: true }, text: () => `Deleted run ${shortId(runId)} of ${plain(workflowId)}.` };
}

export async function runs({ app }: Session, query: RunQuery): Promise<Outcome> {
  const found = await app.runs(query);
  const row = ({
    runId,
    workflowId,
    status: state,
    startedAt,
    endedAt,
    source,
    cause,
    ...usage
  }: RunSummary): string[] => [
    shortId(runId),
    plain(workflowId),
    marked(state, state),
    new Date(startedAt).toLocaleString('sv'),
    endedAt === undefined ? '' : formatDuration(endedAt - startedAt),
    ...(found.some(({ tokens }) => tokens > 0) ? [formatUsage(usage)] : []),
    styled('dim', cause ? `${source}: ${plain(cause)}` : source),
  ];
  if (found.length === query.limit)
    process.stderr.write(`For older runs, add --before ${shortId(found.at(-1)!.runId)}\n`);
  return { json: found, text: () => table(found.map(row)) || 'No runs.' };
}
