import { readFile } from 'node:fs/promises';
import * as vscode from 'vscode';
import type { WorkflowEntry } from '../../app/api.ts';
import { BatonError } from '../../model/errors.ts';
import { count } from '../../model/format.ts';
import { describeStep } from '../../model/steps/registry.ts';
import type { TriggerState } from '../../model/workflow/triggers.ts';
import { allSteps } from '../../model/workflow/workflow.ts';
import { saveFirst } from '../commands/ready-workflow.ts';
import { resolveWorkflow, type WorkflowArgument } from '../commands/workflow-target.ts';
import type { Workspace } from '../engine/workspaces.ts';
import type { Services } from '../services.ts';
import { plain } from '../ui/plain-text.ts';

const LISTED_STEPS = 6;
const NOTE_MS = 5000;

interface Chosen {
  workspace: Workspace;
  uri: vscode.Uri;
}

const inState = (state: TriggerState) => (entry: WorkflowEntry) => entry.triggers?.state === state;

export function hasWebhook({ triggers }: WorkflowEntry): boolean {
  return triggers?.list.some(({ kind }) => kind === 'webhook') ?? false;
}

/** What will run, and when. A step's own description is left out, since it could mislead. */
async function describe({ workspace: { app }, uri }: Chosen): Promise<string> {
  const { triggers, id } = await app.check(uri.fsPath);
  const steps = allSteps(await app.definition(uri.fsPath));
  if (!triggers) throw new BatonError('no-trigger', `${id} has no trigger to enable.`);
  return [
    `${id} (${vscode.workspace.asRelativePath(uri)})`,
    ...triggers.list.map(({ words }) => words),
    ...steps.slice(0, LISTED_STEPS).map((step) => {
      const more = step.type === 'shell' && step.command.trim().includes('\n') ? ' …' : '';
      return `• ${step.type}: ${describeStep({ ...step, description: undefined }) || step.id}${more}`;
    }),
    ...(steps.length > LISTED_STEPS ? [`and ${count(steps.length - LISTED_STEPS, 'more step')}`] : []),
  ].join('\n');
}

/** Asks once for all of them. The consent is to the files as they were shown. */
export async function enableAll(list: Chosen[]): Promise<void> {
  const read = async (): Promise<string> =>
    JSON.stringify(await Promise.all(list.map(({ uri }) => readFile(uri.fsPath, 'base64'))));
  const shown = await read();
  const terms =
    'Steps run unasked, with your permissions. Baton asks again if a workflow, or one that it calls, changes outside the editor.';
  const detail = plain([...(await Promise.all(list.map(describe))), terms].join('\n\n'));
  const question = `Let ${list.length > 1 ? 'these workflows run by themselves' : 'this workflow run by itself'}?`;
  if (!(await vscode.window.showWarningMessage(question, { modal: true, detail }, 'Enable Triggers')))
    throw new vscode.CancellationError();
  if (shown !== (await read()))
    throw new BatonError('changed', 'A workflow changed while you were reading, so nothing was enabled. Try again.');
  for (const { workspace, uri } of list) await workspace.app.enable(uri.fsPath);
}

export async function enableTriggers(services: Services, argument: WorkflowArgument): Promise<void> {
  const only = { fits: inState('disabled'), none: 'No workflow has triggers that wait to be enabled.' };
  const chosen = await resolveWorkflow(services, argument, 'Whose triggers do you want to enable?', only);
  await saveFirst(chosen.uri);
  await enableAll([chosen]);
}

export async function setPaused(services: Services, argument: WorkflowArgument, paused: boolean): Promise<void> {
  const only = paused
    ? { fits: inState('armed'), none: 'No workflow has triggers that are on.' }
    : { fits: inState('paused'), none: 'No workflow is paused.' };
  const question = `Whose triggers do you want to ${paused ? 'pause' : 'unpause'}?`;
  const { workspace, uri } = await resolveWorkflow(services, argument, question, only);
  await workspace.app.pause(uri.fsPath, paused);
}

export async function copyWebhook(services: Services, argument: WorkflowArgument, regenerate: boolean): Promise<void> {
  const only = { fits: hasWebhook, none: 'No workflow has a webhook. Add "trigger: { webhook: true }" to one.' };
  const { workspace, uri } = await resolveWorkflow(services, argument, 'Which webhook?', only);
  if (regenerate) {
    const question = plain(`Regenerate the webhook secret of ${vscode.workspace.asRelativePath(uri)}?`);
    const detail = 'Whatever calls it with the old secret will be refused. A command with the new one is copied.';
    if (!(await vscode.window.showWarningMessage(question, { modal: true, detail }, 'Regenerate'))) return;
  }
  const { curl } = await workspace.app.webhook(uri.fsPath, { regenerate });
  await vscode.env.clipboard.writeText(curl);
  const { triggers } = await workspace.app.check(uri.fsPath);
  if (triggers?.state === 'armed')
    return void vscode.window.setStatusBarMessage('$(check) Copied the webhook command, with its secret', NOTE_MS);
  const remedy = triggers?.state === 'paused' ? 'unpause' : 'enable';
  void vscode.window.showWarningMessage(`Copied. The command works once you ${remedy} this workflow's triggers.`);
}
