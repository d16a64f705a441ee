import path from 'node:path';
import * as vscode from 'vscode';
import { resolveSettings, settingRecords } from '../../app/settings.ts';
import { starters } from '../../builtin/starters/starters.ts';
import { BatonError } from '../../model/errors.ts';
import { resolveFolder } from '../../system/paths.ts';
import { userSettings } from '../engine/user-settings.ts';
import type { Workspace } from '../engine/workspaces.ts';
import type { Services } from '../services.ts';
import { pickOne } from '../ui/pick-one.ts';
import { plain } from '../ui/plain-text.ts';
import { askForName } from './workflow-name.ts';
import { noFolder } from './workflow-target.ts';

const IN_WORDS = {
  label: 'Describe it in words',
  detail: 'Chat with an agent that drafts it, and preview the draft before it is saved',
  iconPath: new vscode.ThemeIcon('comment-discussion'),
  starter: undefined,
};

export async function pickWorkspace(all: Workspace[]): Promise<Workspace> {
  if (!all[0]) throw noFolder();
  if (all.length === 1) return all[0];
  const picks = all.map((workspace) => ({ label: plain(workspace.folder.name), workspace }));
  return (await pickOne(picks, { placeHolder: 'Which folder is the workflow for?' })).workspace;
}

/** Gives undefined if the person chooses to describe the workflow in words. */
async function pickStarter(): Promise<(typeof starters)[number] | undefined> {
  const picks = starters.map((starter) => ({
    label: starter.title,
    detail: starter.description,
    iconPath: new vscode.ThemeIcon(starter.icon),
    starter,
  }));
  const { starter } = await pickOne([...picks.slice(0, 2), IN_WORDS, ...picks.slice(2)], {
    title: 'New Workflow',
    placeHolder: 'What do you want to start from?',
    matchOnDetail: true,
  });
  return starter;
}

/** The walkthrough names a starter by its id. */
export async function newWorkflow({ workspaces, workflows, canvas }: Services, starterId?: unknown): Promise<void> {
  const workspace = await pickWorkspace(workspaces.all());
  const starter = starters.find(({ id }) => id === starterId) ?? (await pickStarter());
  if (!starter) return vscode.commands.executeCommand('baton.addPlaybook', workspace.folder.uri.fsPath);
  const id = await askForName('New Workflow', starter.id, (await workflows.of(workspace)).items);
  if (id === undefined) return;

  const [folder = settingRecords.dirs.default[0]!] = resolveSettings(process.env, userSettings(workspace.folder)).dirs;
  const directory = resolveFolder(folder, workspace.folder.uri.fsPath, process.env);
  const uri = vscode.Uri.file(path.join(directory, `${id}.${starter.scriptNamed ? 'js' : 'yaml'}`));
  const edit = new vscode.WorkspaceEdit();
  edit.createFile(uri, { contents: Buffer.from(starter.scriptNamed?.(id) ?? starter.text) });
  if (!(await vscode.workspace.applyEdit(edit)))
    throw new BatonError('not-created', `${vscode.workspace.asRelativePath(uri)} exists, or cannot be written.`);
  workflows.refresh();
  await canvas.open(uri);
}
