import * as vscode from 'vscode';
import { pickWorkspace } from '../commands/new-workflow.ts';
import { openChat } from '../commands/open-session.ts';
import { saveFirst } from '../commands/ready-workflow.ts';
import { resolveWorkflow, type WorkflowArgument } from '../commands/workflow-target.ts';
import type { Services } from '../services.ts';

/** OpenCode's own first screen says only "Ask anything". */
function hint(what: string): void {
  void vscode.window.showInformationMessage(`Tell the designer ${what}. It shows you a draft first.`);
}

export async function addPlaybook({ workspaces }: Services, root?: unknown): Promise<void> {
  const { app } = (typeof root === 'string' && workspaces.at(root)) || (await pickWorkspace(workspaces.all()));
  await openChat('Designer', () => app.designerCommand(), { fresh: true });
  hint('your task');
}

export async function changeWithDesigner(services: Services, argument: WorkflowArgument): Promise<void> {
  const { workspace, uri } = await resolveWorkflow(services, argument, 'Which workflow do you want to change?', {
    fits: ({ module, script }) => !module && !script,
    none: 'The designer changes YAML and JSON workflows, and there is none yet. Make one with "Baton: Add Playbook".',
  });
  // The designer reads the file, not the editor.
  await saveFirst(uri);
  const { id } = await workspace.app.check(uri.fsPath);
  await openChat(`Designer: ${id}`, () => workspace.app.designerCommand({ about: id }), { fresh: true });
  hint('what to change');
}
