import { shownQuestions } from '../../app/runs/shown-questions.ts';
import { isError } from '../../model/errors.ts';
import { shortId } from '../../model/run/summary.ts';
import { loopIdOf } from '../../model/steps/loop.ts';
import { isUnfinished } from '../../views/loop-status.ts';
import { waitWords } from '../../views/waiting-words.ts';
import { requirePerson, type CommandResult, type CommandContext } from '../command-context.ts';
import { loopMarked, loopText } from '../output/loop.ts';
import { questionText } from '../output/question.ts';
import { strandedText } from '../output/report.ts';
import { oneLine, plain, styled, table } from '../output/text.ts';

const MOST_OF_A_GOAL = 60;

async function list({ app }: CommandContext, name?: string): Promise<CommandResult> {
  const id = name && loopIdOf(name);
  const loops = (await app.loops()).filter(({ loop }) => !id || loop?.id === id);
  const runs = await app.loopStatuses(id);
  const offered = loops.map(({ id, description = '', problems }) => {
    const fault = problems.find(isError);
    return [plain(id), oneLine(fault ? `cannot run: ${fault.message}` : description)];
  });
  const ran = runs.map((loop) => [
    shortId(loop.runId),
    plain(loop.id),
    loopMarked(loop, loop.status),
    `round ${loop.round}${isUnfinished(loop) && loop.phase ? `, ${plain(loop.phase)}` : ''}`,
    styled('dim', oneLine(loop.goal).slice(0, MOST_OF_A_GOAL)),
  ]);
  const hint = 'Start one with: baton run loop-bug goal="…"';
  return { json: { loops, runs }, text: () => [table(offered), table(ran) || hint].filter(Boolean).join('\n\n') };
}

async function status({ app }: CommandContext, name?: string): Promise<CommandResult> {
  const loop = await app.loopStatus(name);
  const { runId } = loop;
  const [run, stranded] = await Promise.all([app.run(runId), app.isStranded(runId)]);
  const questions = await shownQuestions(app, run);
  const asked = questions.map((question) => questionText(runId, question));
  const text = (): string =>
    [loopText(loop, stranded ? undefined : waitWords(run)), ...asked].join('\n') +
    (stranded ? strandedText(runId) : '');
  return { json: { ...loop, questions, stranded }, text };
}

async function doc({ app }: CommandContext, name?: string): Promise<CommandResult> {
  const text = await app.loopDocument(name);
  return { json: { text }, text: () => plain(text).trimEnd() };
}

async function reset({ app }: CommandContext, name?: string): Promise<CommandResult> {
  requirePerson('reset a loop', 'do so');
  const loop = await app.resetLoop(name);
  const history = `Run ${shortId(loop.runId)} stays in the history as ${loop.status}.`;
  return { json: loop, text: () => `Cleared the files of ${plain(loop.id)}. ${history}` };
}

async function stop({ app }: CommandContext, name?: string): Promise<CommandResult> {
  requirePerson('stop a loop, which passes its verifier by', 'do so');
  const { runId } = await app.loopStatus(name);
  await app.stopLoop(runId);
  await app.settled(runId);
  const loop = await app.loopStatus(runId);
  return { json: loop, text: () => loopText(loop) };
}

export const loopActions = { list, status, doc, reset, stop };
