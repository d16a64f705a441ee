import { resolve } from 'node:path';
import * as vscode from 'vscode';
import { changedInputOf } from '../model/changed-files.ts';
import { GIVES_PROBLEMS, mayGiveProblems, MOST_PROBLEMS, type CodeProblem } from '../model/code-problems.ts';
import { hasEnded } from '../model/events.ts';
import type { StepView } from '../model/fold-run.ts';
import { asText } from '../model/json.ts';
import type { RunRecord, RunSummary } from '../model/run.ts';
import { allSteps } from '../model/workflow.ts';
import type { RunListener } from './run-news.ts';
import type { Services } from './services.ts';
import { RunSteps } from './views/run-steps.ts';
import type { Workspace } from './workspaces.ts';

/** `from` is the one changed file whose run found it, which may be another than its own. */
type Shown = CodeProblem & { from?: string };

const { Error, Warning, Information } = vscode.DiagnosticSeverity;
const SEVERITIES = { error: Error, warning: Warning, info: Information };

function diagnosticOf({ line, column, severity, message, code }: CodeProblem, source: string): vscode.Diagnostic {
  // The editor widens an empty range to its word, and cuts a long one to its line.
  const range = new vscode.Range(line - 1, (column ?? 1) - 1, line - 1, column ? column - 1 : 10_000);
  return Object.assign(new vscode.Diagnostic(range, message, SEVERITIES[severity]), { source, code });
}

/** The files that a run looked at, where it was told which. Undefined is the whole workspace. */
function scopeOf({ workflow, inputs }: RunRecord, root: string): string[] | undefined {
  const input = changedInputOf(workflow);
  const files = [(input && inputs[input]) || []].flat().map((file) => resolve(root, asText(file)));
  return files.length > 0 ? files : undefined;
}

/** The ended steps that give problems. The items of an iterator count as one step. */
async function reportingSteps({ app }: Workspace, runId: string): Promise<Map<string, StepView[]>> {
  const steps = new RunSteps();
  await steps.catchUp(app, runId);
  const groups = new Map<string, StepView[]>();
  for (const { key, status, tries } of steps.all()) {
    if (!hasEnded(status) || !tries.some(({ handle }) => handle?.[GIVES_PROBLEMS])) continue;
    const [name, step] = [key.replace(/\[\d+\]|~\d+/g, ''), await app.step(runId, key)];
    if (step) groups.set(name, [...(groups.get(name) ?? []), step]);
  }
  return groups;
}

/** Keeps in the Problems panel what each step found when it last ran. */
export function stepProblems({ workspaces }: Services): vscode.Disposable & { hear: RunListener } {
  const shown = new Map<string, { root: string; problems: Shown[]; collection: vscode.DiagnosticCollection }>();
  /** The workflows that have no such step, whose runs are not read. */
  const silent = new Set<string>();

  function show(name: string, root: string, source: string, problems: Shown[]): void {
    const collection = shown.get(name)?.collection ?? vscode.languages.createDiagnosticCollection();
    shown.set(name, { root, problems, collection });
    const distinct = new Map(problems.map((problem) => [JSON.stringify({ ...problem, from: undefined }), problem]));
    collection.clear();
    collection.set([...distinct.values()].map((one) => [vscode.Uri.file(one.file), [diagnosticOf(one, source)]]));
  }

  async function hear(workspace: Workspace, { runId, workflowId }: RunSummary): Promise<void> {
    const root = workspace.folder.uri.fsPath;
    const owner = `${root}\n${workflowId}`;
    if (silent.has(owner)) return;
    const record = await workspace.app.run(runId);
    if (!allSteps(record.workflow).some(mayGiveProblems)) {
      forget((name) => name.startsWith(`${owner}\n`));
      return void silent.add(owner);
    }
    const scope = scopeOf(record, root);
    for (const [key, steps] of await reportingSteps(workspace, runId)) {
      const found = steps
        .flatMap(({ output }) => (Array.isArray(output?.problems) ? (output.problems as CodeProblem[]) : []))
        .map((one) => ({ ...one, file: resolve(root, one.file), from: scope?.length === 1 ? scope[0] : undefined }));
      // A step that broke down before it found anything has not shown that the old problems are gone.
      if (found.length === 0 && steps.some(({ status }) => status !== 'completed')) continue;
      const name = `${owner}\n${key}`;
      const kept = shown
        .get(name)
        ?.problems.filter(({ file, from }) => scope && !scope.includes(file) && !scope.includes(from ?? file));
      show(name, root, `${workflowId}/${steps[0]!.id}`, [...found, ...(kept ?? [])].slice(0, 5 * MOST_PROBLEMS));
    }
  }

  function forget(isGone: (name: string, root: string) => boolean): void {
    for (const [name, { root, collection }] of shown)
      if (isGone(name, root) && shown.delete(name)) collection.dispose();
  }

  const following = workspaces.onDidChange(({ change }) => {
    if (change.type !== 'workflows') return;
    silent.clear();
    forget((_, root) => !workspaces.at(root));
  });
  return {
    hear,
    dispose() {
      following.dispose();
      forget(() => true);
    },
  };
}
