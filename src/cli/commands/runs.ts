import type { RerunRequest, StartRequest } from '../../app/api.ts';
import { questionsNamed } from '../../app/runs/answers.ts';
import { shownQuestions } from '../../app/runs/shown-questions.ts';
import { jsonArgument, typedInputs } from '../../app/runs/typed-arguments.ts';
import { BatonError } from '../../model/errors.ts';
import { formatDuration } from '../../model/format.ts';
import { isObject } from '../../model/json.ts';
import { isAside, labelOf } from '../../model/run/keys.ts';
import { sinceAskedText } from '../../model/run/since-asked.ts';
import { needingConsent } from '../../model/run/checkpoints.ts';
import { shortId, type RunQuery, type RunSummary } from '../../model/run/summary.ts';
import { formatUsage } from '../../model/run/usage.ts';
import { allSteps, type Workflow } from '../../model/workflow/workflow.ts';
import { askerOf, statusOfRun } from '../../views/labels.ts';
import { runName } from '../../views/run-inputs.ts';
import { RunTree } from '../../views/run-tree.ts';
import { inSentence, waitWords } from '../../views/waiting-words.ts';
import { exitCodes, requirePerson, type CommandResult, type CommandContext } from '../command-context.ts';
import { answerRun } from '../interactive/answer.ts';
import { followRun } from '../interactive/follow-run.ts';
import { leftRunning } from '../output/background.ts';
import { Progress } from '../output/progress.ts';
import {
  artifactsText,
  keptText,
  marksText,
  planText,
  reportText,
  statusText,
  strandedText,
} from '../output/report.ts';
import { indented, marked, oneLine, plain, styled, table, printStatus } from '../output/text.ts';
import { workflowNamed } from './workflows.ts';

interface StartOptions {
  args?: string;
  mock?: string;
  detach?: boolean;
}

async function requestOf(
  words: string[],
  { args, mock, detach }: StartOptions,
  definition: () => Promise<Workflow>,
): Promise<Omit<StartRequest, 'workflow'>> {
  const given = args === undefined ? {} : jsonArgument('--args', args);
  const inputs = isObject(given) ? given : { args: given };
  if (!isObject(given) && !allSteps(await definition()).some(({ type }) => type === 'script'))
    throw new BatonError('bad-usage', `--args must be a JSON object, such as '{"name": "value"}'.`);
  const pinned = mock === undefined ? undefined : (await import('./mock-file.ts')).readMock(mock);
  return { inputs, typed: typedInputs(words), pinned, background: detach, source: 'cli' };
}

async function follow({ app, logs }: CommandContext, runId: string): Promise<CommandResult> {
  const started = await app.run(runId);
  if (started.background) return leftRunning(app, runId);
  if (logs) return followRun(app, runId);
  printStatus(styled('dim', [`run ${runId}`, ...marksText(started)].join(' · '), process.stderr));
  return followRun(app, runId, new Progress(app, runId));
}

export async function run(
  context: CommandContext,
  name: string,
  words: string[],
  options: StartOptions & { only?: string; worktree?: boolean },
): Promise<CommandResult> {
  const { app } = context;
  const { only: step, mock, worktree } = options;
  if (step !== undefined || mock !== undefined) requirePerson('pass over steps, which may be approvals', 'do so');
  const workflow = workflowNamed(name);
  const request = { ...(await requestOf(words, options, () => app.definition(workflow))), workflow, worktree };
  return follow(context, await (step === undefined ? app.start(request) : app.tryStep({ ...request, step })));
}

export async function rerun(
  context: CommandContext,
  id: string,
  words: string[],
  options: StartOptions & {
    from?: string;
    again?: boolean;
    reuse?: boolean;
    restoreFiles?: boolean;
    keepFiles?: boolean;
    dryRun?: boolean;
  },
): Promise<CommandResult> {
  const { app, logs, json } = context;
  if (options.again && options.reuse) throw new BatonError('bad-usage', 'Give --again or --reuse, not both.');
  if (options.restoreFiles && options.from === undefined && !options.again)
    throw new BatonError('bad-usage', '--restore-files needs --from or --again, which say how far to go back.');
  if (!options.dryRun) requirePerson('rerun a run, which reuses its approvals', 'do so');
  const old = await app.run(id);
  const request: RerunRequest = {
    ...(await requestOf(words, options, () => Promise.resolve(old.workflow))),
    from: options.from,
    inDoubt: options.again ? 'again' : options.reuse ? 'reuse' : undefined,
    files: options.restoreFiles ? 'restore' : options.keepFiles ? 'keep' : undefined,
  };
  let plan = await app.planRerun(old.runId, request);
  if (options.dryRun) return { json: plan, text: () => planText(plan, old) };
  if (!logs) printStatus(planText(plan, old));
  const asks = !logs && !json && process.stdin.isTTY && process.stderr.isTTY;
  if (plan.doubts && !request.inDoubt && asks) {
    request.inDoubt = await (await import('../interactive/prompts.ts')).askAboutDoubts();
    if (request.inDoubt === 'again') printStatus(planText((plan = await app.planRerun(old.runId, request)), old));
  }
  if (asks && !request.files && needingConsent(plan.putBack) && (!plan.doubts || request.inDoubt))
    request.files = await (await import('../interactive/prompts.ts')).askAboutFiles();
  return follow(context, await app.rerun(old.runId, request));
}

export async function resume(
  { app, logs }: CommandContext,
  id: string,
  json: string | undefined,
  {
    step,
    answer,
    anyway,
    feedback,
    ...flags
  }: { step?: string; answer?: string[]; feedback?: string } & Partial<
    Record<'reject' | 'skip' | 'stop' | 'always' | 'anyway', boolean>
  >,
): Promise<CommandResult> {
  requirePerson('resume a run', 'answer');
  if (answer && json !== undefined) throw new BatonError('bad-usage', 'Give --answer or JSON, not both.');
  const data = json === undefined ? answer : jsonArgument('The answer', json);
  const choice = answer ? 'answer' : (['reject', 'skip', 'stop', 'always'] as const).find((flag) => flags[flag]);
  const { runId, questions } = await app.run(id);
  const progress = logs ? undefined : new Progress(app, runId);
  await progress?.skipPast();
  const meant = questionsNamed(questions, step);
  // An agent may have several requests open. The oldest is answered, and shown, as nothing else says which it was.
  const request = meant.every(({ key }) => isAside(key) && labelOf(key) === labelOf(meant[0]!.key))
    ? meant[0]
    : undefined;
  const [shown] =
    choice === 'reject' || feedback !== undefined
      ? []
      : await shownQuestions(app, { runId, questions: meant.slice(0, 1) });
  // A change of branch is told where the second yes is asked for.
  if (shown?.sinceAsked?.count) printStatus(plain(sinceAskedText({ ...shown.sinceAsked, branch: undefined })));
  const givenAt = performance.timeOrigin;
  if (!(await answerRun(app, runId, { step: request?.key ?? step, data, choice, feedback, anyway, givenAt })))
    return { json: await app.report(runId), text: () => 'Not answered. The run still waits.', code: exitCodes.waiting };
  if (request && !logs) printStatus(`Answered ${plain(askerOf(request))}:\n${indented(request.message, '  ')}`);
  const { background, cluster } = await app.run(runId);
  // It is this process that passes an answer on to a cluster.
  return background && !cluster ? leftRunning(app, runId) : followRun(app, runId, progress);
}

export async function status({ app, json }: CommandContext, runId: string): Promise<CommandResult> {
  const [stored, stranded] = await Promise.all([app.report(runId), app.isStranded(runId)]);
  const report = { ...stored, questions: await shownQuestions(app, stored) };
  // Those of a run on Temporal may be on another machine.
  const artifacts = await app.artifacts(report.runId).catch(() => ({ files: [] }));
  const note = artifactsText(artifacts) + keptText(report) + (stranded ? strandedText(report.runId) : '');
  const tree = json ? undefined : await RunTree.read(app, report.runId);
  const text = (): string =>
    reportText({ ...report, stranded: stranded || undefined }, { listSteps: true, listInputs: true, tree }) + note;
  return { json: { ...report, stranded, ...(artifacts.files.length > 0 && { artifacts }) }, text };
}

export async function cancel({ app }: CommandContext, runId: string): Promise<CommandResult> {
  await app.cancel(runId);
  const report = await app.settled(runId);
  return { json: report, text: () => reportText(report, { listSteps: false }) + keptText(report) };
}

export async function say(
  { app }: CommandContext,
  runId: string,
  message: string,
  { step }: { step?: string },
): Promise<CommandResult> {
  requirePerson('send an agent a message', 'do so');
  const said = await app.say(runId, message, step);
  const name = plain(said.step);
  const text = said.taken
    ? `Sent to "${name}". Its agent reads it before its next response.`
    : `Stored, but "${name}" has not taken it yet. Its log will show the message once it has.`;
  return { json: said, text: () => text };
}

export async function deleteRun({ app }: CommandContext, id: string): Promise<CommandResult> {
  const { runId, workflowId } = await app.run(id);
  await app.deleteRun(runId);
  return { json: { runId, deleted: true }, text: () => `Deleted run ${shortId(runId)} of ${plain(workflowId)}.` };
}

function statusCell(run: Parameters<typeof statusOfRun>[0]): string {
  const shown = statusOfRun(run);
  return marked(shown, inSentence(waitWords(run) ?? statusText(run, shown === 'unverified' ? 'stopped' : shown)));
}

export async function runs({ app }: CommandContext, query: RunQuery): Promise<CommandResult> {
  const found = await app.runs(query);
  const anyUsage = found.some(({ tokens }) => tokens > 0);
  const row = ({
    runId,
    workflowId,
    status: state,
    startedAt,
    endedAt,
    source,
    cause,
    ...rest
  }: RunSummary): string[] => [
    shortId(runId),
    oneLine(runName({ workflowId, title: rest.title })),
    rest.stranded ? marked('stranded', 'stranded') : statusCell({ ...rest, status: state }),
    new Date(startedAt).toLocaleString('sv'),
    endedAt === undefined ? '' : formatDuration(endedAt - startedAt),
    ...(anyUsage ? [formatUsage(rest)] : []),
    styled(
      'dim',
      [cause ? `${source}: ${plain(cause)}` : source, ...marksText({ ...rest, failures: undefined })].join(' · '),
    ),
  ];
  if (found.length === query.limit)
    process.stderr.write(`For older runs, add --before ${shortId(found.at(-1)!.runId)}\n`);
  return { json: found, text: () => table(found.map(row)) || (query.search ? 'No run matches.' : 'No runs.') };
}
