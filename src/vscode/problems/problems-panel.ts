import * as vscode from 'vscode';
import { count } from '../../model/format.ts';
import type { CodeProblem } from '../../model/steps/code-problems.ts';
import { Listing } from '../engine/listing.ts';
import type { RunListener } from '../engine/run-notifications.ts';
import type { Workspace } from '../engine/workspaces.ts';
import type { Services } from '../services.ts';
import { plain } from '../ui/plain-text.ts';
import { StandingProblems, type ProblemsMemory } from './standing-problems.ts';

const BURST_MS = 200;
const { Error, Warning, Information } = vscode.DiagnosticSeverity;
const SEVERITIES = { error: Error, warning: Warning, info: Information };

function diagnosticOf({ line, column, severity, message, code }: CodeProblem, source: string): vscode.Diagnostic {
  // The editor widens an empty range to its word, and cuts a long one to its line.
  const range = new vscode.Range(line - 1, (column ?? 1) - 1, line - 1, column ? column - 1 : 10_000);
  return Object.assign(new vscode.Diagnostic(range, message, SEVERITIES[severity]), { source, code });
}

/** A run that finds problems still succeeds, so a notification points to the Problems panel. */
async function announce(workflowId: string, amount: number): Promise<void> {
  const message = plain(`${workflowId} found ${count(amount, 'problem')}.`);
  if (await vscode.window.showInformationMessage(message, 'Show Problems'))
    await vscode.commands.executeCommand('workbench.panel.markers.view.focus');
}

/** Files come and go in bursts, as in a switch of branch, and each burst is looked at once. */
function followFiles(folder: vscode.WorkspaceFolder, problems: StandingProblems): vscode.Disposable {
  const watcher = vscode.workspace.createFileSystemWatcher(new vscode.RelativePattern(folder, '**'), false, true);
  const paths = new Set<string>();
  let timer: NodeJS.Timeout | undefined;
  function look(): void {
    problems.filesChanged(paths);
    paths.clear();
  }
  function note({ fsPath }: vscode.Uri): void {
    if (paths.size === 0) timer = setTimeout(look, BURST_MS);
    paths.add(fsPath);
  }
  const listeners = [watcher.onDidCreate(note), watcher.onDidDelete(note)];
  return vscode.Disposable.from(watcher, ...listeners, { dispose: () => clearTimeout(timer) });
}

type Shown = vscode.Disposable & { problems: StandingProblems };

function showProblemsOf({ app, folder }: Workspace, { state, log }: Services): Shown {
  const root = folder.uri.fsPath;
  const key = `problems\n${root}`;
  const collections = new Map<string, vscode.DiagnosticCollection>();
  function show(name: string, source: string, found: CodeProblem[]): void {
    const collection = collections.get(name) ?? vscode.languages.createDiagnosticCollection();
    collections.set(name, collection);
    collection.clear();
    collection.set(found.map((one) => [vscode.Uri.file(one.file), [diagnosticOf(one, source)]]));
  }
  function remember(memory: ProblemsMemory): void {
    if (JSON.stringify(memory) !== JSON.stringify(state.get(key))) void state.update(key, memory);
  }
  const problems = new StandingProblems(app, root, { show, remember }, state.get(key));
  // A folder whose runs cannot be read says so in its views.
  problems.restored.catch((error: globalThis.Error) => log.error(error));
  const following = followFiles(folder, problems);
  return { problems, dispose: () => [following, ...collections.values()].forEach((part) => void part.dispose()) };
}

/** Keeps in the Problems panel what each step found when it last ran. */
export function problemsPanel(services: Services): vscode.Disposable & { hear: RunListener } {
  const { workspaces, activeRuns } = services;
  const shown = new Map<Workspace, Shown>();

  function followFolders(): void {
    const open = workspaces.all();
    for (const [workspace, one] of shown) if (!open.includes(workspace) && shown.delete(workspace)) one.dispose();
    for (const workspace of open) if (!shown.has(workspace)) shown.set(workspace, showProblemsOf(workspace, services));
  }

  const hear: RunListener = async (workspace, run) => {
    const amount = await shown.get(workspace)?.problems.hear(run);
    if (amount && run.status === 'completed' && run.source === 'editor') void announce(run.workflowId, amount);
  };

  followFolders();
  const parts = vscode.Disposable.from(
    new Listing(workspaces, 'runs', async (workspace) => {
      const { items } = await activeRuns.of(workspace);
      for (const run of items.toReversed()) if (run.status === 'running') await hear(workspace, run);
      return [];
    }),
    workspaces.onDidChange(({ workspace, change }) => {
      if (change.type !== 'workflows') return;
      followFolders();
      shown
        .get(workspace)
        ?.problems.workflowsChanged()
        .catch((error: globalThis.Error) => services.log.error(error));
    }),
    vscode.commands.registerCommand('baton.clearProblems', () => shown.forEach(({ problems }) => problems.clear())),
    { dispose: () => shown.forEach((one) => void one.dispose()) },
  );
  return { hear, dispose: () => void parts.dispose() };
}
