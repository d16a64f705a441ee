import * as vscode from 'vscode';
import { entryText } from '../app/logger.ts';
import { BatonError } from '../model/errors.ts';
import { mcpServers, registerAgentTools } from './agent-tools.ts';
import { registerCanvas } from './canvas/canvas-editor.ts';
import { trackEditors } from './commands/editor-inputs.ts';
import { registerGetStarted } from './commands/get-started.ts';
import { registerPinFiles } from './commands/pin-files.ts';
import { registerCommands } from './commands/register-commands.ts';
import { ACTIVE } from './commands/run-commands.ts';
import { registerCostPage } from './cost/cost-page.ts';
import { Listing } from './engine/listing.ts';
import { Workspaces } from './engine/workspaces.ts';
import { registerFieldEditors } from './fields/field-editors.ts';
import { registerInbox } from './inbox/inbox-view.ts';
import { registerQuestionLinks } from './inbox/question-links.ts';
import { registerQuestionNotices } from './inbox/question-notices.ts';
import { registerDraftViews } from './playbooks/draft-views.ts';
import { registerPlaybooksPage } from './playbooks/playbooks-page.ts';
import { registerVersions } from './review/versions.ts';
import type { Services } from './services.ts';
import { registerDiagnostics } from './text/diagnostics.ts';
import { registerText } from './text/register-text.ts';
import { keepConsentsOnSave } from './triggers/consent.ts';
import { registerTriggers } from './triggers/register-triggers.ts';
import { reportError } from './ui/report-error.ts';
import { registerRunsView } from './views/runs-view.ts';
import { registerWorkflowsView } from './views/workflows-view.ts';

const ACTIVE_RUNS = { statuses: ACTIVE, limit: 1000 };

let open: Workspaces | undefined;

/** The editor's own `isWorkspaceTrusted` key can stay false after a reload, which would hide every Run button. */
function publishTrust(): void {
  void vscode.commands.executeCommand('setContext', 'baton.trusted', vscode.workspace.isTrusted);
}

export function activate(context: vscode.ExtensionContext): { workspaces: Workspaces; mcpServers(): unknown[] } {
  const workspaces = (open = new Workspaces(new URL('./worker.js', import.meta.url)));
  const editors = trackEditors();
  const services: Services = {
    editors,
    state: context.workspaceState,
    workspaces,
    workflows: new Listing(workspaces, 'workflows', ({ app }) => app.workflows()),
    activeRuns: new Listing(workspaces, 'runs', ({ app }) => app.runs(ACTIVE_RUNS)),
    canvas: registerCanvas(context, workspaces),
    log: vscode.window.createOutputChannel('Baton', { log: true }),
  };
  const inbox = registerInbox(services, context);
  context.subscriptions.push(
    services.workflows,
    services.activeRuns,
    services.canvas,
    services.log,
    editors,
    workspaces.onDidChange(({ change }) => {
      if (change.type === 'error') reportError(services.log, new BatonError('background', change.message));
    }),
    // The channel hides its debug level by default, and `baton.verbose` has asked for these.
    workspaces.onDidLog((entry) => services.log[entry.level === 'debug' ? 'info' : entry.level](entryText(entry))),
    vscode.workspace.onDidGrantWorkspaceTrust(publishTrust),
    registerCommands(services),
    registerGetStarted(context),
    registerWorkflowsView(services),
    registerRunsView(services),
    registerDiagnostics(services),
    registerText(services),
    registerPinFiles(services),
    registerFieldEditors(services),
    registerVersions(services),
    registerAgentTools(services),
    keepConsentsOnSave(services),
    inbox,
    registerQuestionNotices(services, inbox),
    registerQuestionLinks(services),
    registerTriggers(services, context),
    registerPlaybooksPage(services, context),
    registerCostPage(services, context),
    registerDraftViews(services),
  );
  publishTrust();
  services.workflows.refresh();
  services.activeRuns.refresh();
  return { workspaces, mcpServers: () => mcpServers(services) };
}

export async function deactivate(): Promise<void> {
  await open?.close();
}
