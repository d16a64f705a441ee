import * as vscode from 'vscode';
import { BatonError } from '../../model/errors.ts';
import { count } from '../../model/format.ts';
import type { KeptWork, KeptWorktree } from '../../model/run/kept-work.ts';
import { someOf } from '../../model/run/landing-words.ts';
import { discardedLines, holdingLine, landedLines, lossLines } from '../../views/kept-work.ts';
import { ENDED, workspaceOf } from '../commands/run-commands.ts';
import { pickRun } from '../commands/run-picker.ts';
import type { RemoteApp } from '../engine/protocol.ts';
import type { RunTarget, Services } from '../services.ts';
import { pickOne } from '../ui/pick-one.ts';
import { plain } from '../ui/plain-text.ts';

const MOST_LINES = 12;
const DOUBLE_CLICK_MS = 600;

type Command = (services: Services, given?: RunTarget) => Promise<void>;

export const working = <Result>(title: string, work: Promise<Result>): Thenable<Result> =>
  vscode.window.withProgress({ location: vscode.ProgressLocation.Window, title }, () => work);

export const shortened = (lines: string[]): string[] =>
  lines.length > MOST_LINES ? [...lines.slice(0, MOST_LINES), `… and ${lines.length - MOST_LINES} more.`] : lines;

const subjectOf = ({ worktrees }: KeptWork): string =>
  worktrees.length === 1 ? worktrees[0]!.branch : `${worktrees.length} branches`;

/** A command on the worktrees that a run has left. While it is under way for a run, as in a double click, it does not start again. */
function onKeptWork(verb: string, act: (app: RemoteApp, work: KeptWork, services: Services) => Promise<void>): Command {
  const busy = new Set<string>();
  return async (services, given) => {
    const target = given ?? (await pickRun(services, verb, { statuses: ENDED, kept: true }));
    const { app } = workspaceOf(services, target);
    if (busy.has(target.runId)) return;
    busy.add(target.runId);
    try {
      const work = await working('Looking at the worktree', app.keptWork(target.runId));
      if (work.worktrees.length === 0) throw new BatonError('nothing-kept', 'This run has no worktree left.');
      await act(app, work, services);
    } finally {
      busy.delete(target.runId);
    }
  };
}

export const mergeRun = onKeptWork('merge', async (app, work, { log }) => {
  const { runId, worktrees, doubt, shown } = work;
  if (doubt?.branches.length === 0)
    throw new BatonError('needs-branch', `${doubt.why} Check out the branch to merge into.`);
  const commit = worktrees.some(({ uncommitted }) => uncommitted.length > 0);
  const meant = doubt ? '' : ` into ${someOf([...new Set(worktrees.map(({ into }) => into!))])}`;
  const detail = [
    ...shortened(worktrees.map(holdingLine)),
    '',
    doubt?.why,
    commit ? 'What is uncommitted there is committed first.' : undefined,
    'Your own uncommitted edits stay as they are. A worktree is removed once it is merged.',
  ].filter((line) => line !== undefined);
  const choices: { title: string; into?: string }[] = doubt?.branches.map((into) => ({
    title: `Merge into ${into}`,
    into,
  })) ?? [{ title: 'Merge' }];
  const question = plain(`Merge ${subjectOf(work)}${meant}?`);
  const chosen = await vscode.window.showInformationMessage(
    question,
    { modal: true, detail: plain(detail.join('\n')) },
    ...choices,
  );
  if (!chosen) return;
  const landed = await working('Merging', app.land(runId, { into: chosen.into, commit, shown }));
  const lines = landedLines(landed);
  log.info(lines.join('\n'));
  if (landed.merged.length === worktrees.length)
    return void vscode.window.showInformationMessage(
      plain(lines.length === 1 ? lines[0]! : `Merged ${subjectOf(work)}.`),
    );
  const outcome = plain(lines.pop()!);
  await vscode.window.showWarningMessage(outcome, {
    modal: true,
    detail: plain(shortened(lines.reverse()).join('\n')),
  });
});

export const discardRun = onKeptWork('discard', async (app, work, { log }) => {
  const losses = lossLines(work);
  const detail = plain(['This work is neither merged nor pushed:', ...shortened(losses)].join('\n'));
  const question = plain(`Discard the work on ${subjectOf(work)}?`);
  if (losses.length > 0 && !(await vscode.window.showWarningMessage(question, { modal: true, detail }, 'Discard')))
    return;
  const discarded = await working(
    'Discarding',
    app.discard(work.runId, { force: losses.length > 0, shown: work.shown }),
  );
  const lines = discardedLines(discarded);
  log.info(lines.join('\n'));
  const { length } = discarded.removed;
  const text =
    length === 1 ? lines.join(' ') : `Removed ${count(length, 'worktree')}. The log says how to have their work back.`;
  void vscode.window.showInformationMessage(plain(text), 'Show Log').then((chosen) => chosen && log.show());
});

export const openWorktree = onKeptWork('open', async (_, { worktrees }) => {
  const picks = worktrees.flatMap(({ branch, dir, files }: KeptWorktree) =>
    dir ? { label: plain(branch), description: plain(someOf(files)), dir } : [],
  );
  if (!picks[0])
    throw new BatonError('no-worktree', "The worktree's folder was deleted. Its branch can still be merged.");
  const { dir } =
    picks.length === 1 ? picks[0] : await pickOne(picks, { placeHolder: 'Which worktree do you want to open?' });
  await vscode.commands.executeCommand('vscode.openFolder', vscode.Uri.file(dir), {
    forceNewWindow: true,
    noRecentEntry: true,
  });
  await new Promise((resolve) => setTimeout(resolve, DOUBLE_CLICK_MS));
});
