import * as vscode from 'vscode';
import type { PlaybookView } from '../../app/playbooks/api.ts';
import { formatProblem, isError, messageOf } from '../../model/errors.ts';
import { formatUsage } from '../../model/run/usage.ts';
import { failuresMark, statusOfRun } from '../../views/labels.ts';
import { runWords } from '../../views/waiting-words.ts';
import type { Workspace } from '../engine/workspaces.ts';
import { describeSource, isTriggered, triggerIcons } from '../triggers/labels.ts';
import { formatTime } from '../ui/run-labels.ts';
import type { PlaybookCard, PlaybookList } from './protocol.ts';

type LacksOf = (workspace: Workspace, playbook: PlaybookView) => string[];

function latestOf({ latestRun: run }: PlaybookView): PlaybookCard['latest'] {
  if (!run) return undefined;
  const { runId, summary, error, hasChat } = run;
  const about = [
    failuresMark(run),
    formatTime(run.startedAt),
    isTriggered(run) && describeSource(run),
    formatUsage(run),
  ];
  return {
    runId,
    status: statusOfRun(run),
    words: runWords(run),
    summary,
    error,
    hasChat,
    about: about.filter(Boolean).join(' · '),
  };
}

async function webhookOf({ app }: Workspace, { file, triggers }: PlaybookView): Promise<PlaybookCard['webhook']> {
  if (!triggers.some(({ kind }) => kind === 'webhook')) return undefined;
  const { url, curl, secret } = await app.webhook(file);
  return { url, example: curl.replaceAll(secret, '••••••••') };
}

async function cardOf(workspace: Workspace, view: PlaybookView, lacksOf: LacksOf): Promise<PlaybookCard> {
  const { id, file, agent, skills, tools, directory, triggerState, hasSetupChat } = view;
  const archived = view.status === 'archived';
  const obstacles = (archived ? [] : view.problems)
    .filter(isError)
    .map((problem) => formatProblem(vscode.workspace.asRelativePath(file), problem));
  const usable = vscode.workspace.isTrusted && !archived && obstacles.length === 0;
  const note = (error: unknown): undefined => void obstacles.push(messageOf(error));
  const webhook = usable ? await webhookOf(workspace, view).catch(note) : undefined;
  if (usable) obstacles.push(...lacksOf(workspace, view));
  const idle = triggerState === 'armed' ? undefined : triggerState;
  return {
    ...{ id, file, agent, skills, tools, directory, triggerState, hasSetupChat, obstacles, webhook },
    root: workspace.folder.uri.fsPath,
    title: view.title ?? id,
    about: view.description ?? view.instructions,
    status: archived ? 'archived' : obstacles.length > 0 ? 'unready' : usable ? (idle ?? 'active') : 'restricted',
    triggers: view.triggers.map(({ kind, words, next }) => ({
      words,
      icon: triggerIcons[kind],
      next: usable && !idle && next !== undefined ? formatTime(next) : undefined,
    })),
    latest: latestOf(view),
  };
}

export async function playbookList(workspaces: Workspace[], lacksOf: LacksOf): Promise<PlaybookList> {
  const folders = workspaces.map(async (workspace) => {
    const folder = { root: workspace.folder.uri.fsPath, name: workspace.folder.name };
    try {
      const views = await workspace.app.playbooks();
      return { ...folder, cards: await Promise.all(views.map((view) => cardOf(workspace, view, lacksOf))) };
    } catch (error) {
      return { ...folder, cards: [], error: messageOf(error) };
    }
  });
  return { trusted: vscode.workspace.isTrusted, folders: await Promise.all(folders) };
}
