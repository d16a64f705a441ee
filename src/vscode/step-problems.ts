import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { LRUCache } from 'lru-cache';
import * as vscode from 'vscode';
import { changedInputOf } from '../model/changed-files.ts';
import { GIVES_PROBLEMS, mayGiveProblems, MOST_PROBLEMS, type CodeProblem } from '../model/code-problems.ts';
import { hasEnded } from '../model/events.ts';
import type { StepView } from '../model/fold-run.ts';
import { asText } from '../model/json.ts';
import type { Key } from '../model/keys.ts';
import type { RunRecord, RunSummary } from '../model/run.ts';
import { allSteps } from '../model/workflow.ts';
import { Listing } from './listing.ts';
import { count, plain } from './plain-text.ts';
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

/** An agent's findings are about the files that it saw, which may be those of a worktree. */
export function problemsOf({ output }: StepView, root: string): CodeProblem[] {
  const problems = output?.problems ?? output?.findings;
  const folder = typeof output?.worktreeDir === 'string' && existsSync(output.worktreeDir) ? output.worktreeDir : root;
  return Array.isArray(problems)
    ? (problems as CodeProblem[]).map((one) => ({ ...one, file: resolve(folder, one.file) }))
    : [];
}

/** How far a run has been read, with those of its steps that have given their problems. */
interface Reading {
  record: RunRecord;
  steps: RunSteps;
  reported: Map<string, StepView[]>;
  seen: Set<Key>;
}

/** The names of the steps that have given problems since the last look. The items of an iterator count as one step. */
async function readOn({ app }: Workspace, runId: string, { steps, reported, seen }: Reading): Promise<Set<string>> {
  await steps.catchUp(app, runId);
  const names = new Set<string>();
  for (const { key, status, tries } of steps.all()) {
    if (!hasEnded(status) || seen.has(key) || !tries.some(({ handle }) => handle?.[GIVES_PROBLEMS])) continue;
    seen.add(key);
    const [name, step] = [key.replace(/\[\d+\]|~\d+/g, ''), await app.step(runId, key)];
    if (!step) continue;
    reported.set(name, [...(reported.get(name) ?? []), step]);
    names.add(name);
  }
  return names;
}

/** A run that finds things still ends green, so whoever started it is told where to look. */
async function announce(workflowId: string, root: string, { reported }: Reading): Promise<void> {
  const amount = [...reported.values()].flat().flatMap((step) => problemsOf(step, root)).length;
  const message = plain(`${workflowId} found ${count(amount, 'problem')}.`);
  if (amount > 0 && (await vscode.window.showInformationMessage(message, 'Show Problems')))
    await vscode.commands.executeCommand('workbench.panel.markers.view.focus');
}

/** Keeps in the Problems panel what each step found when it last ran. */
export function stepProblems({ workspaces, activeRuns }: Services): vscode.Disposable & { hear: RunListener } {
  const shown = new Map<string, { root: string; problems: Shown[]; collection: vscode.DiagnosticCollection }>();
  /** The workflows that have no such step, whose runs are not read. */
  const silent = new Set<string>();
  const readings = new LRUCache<string, Reading>({ max: 50 });
  let updating: Promise<unknown> = Promise.resolve();

  function show(name: string, root: string, source: string, problems: Shown[]): void {
    const collection = shown.get(name)?.collection ?? vscode.languages.createDiagnosticCollection();
    shown.set(name, { root, problems, collection });
    const distinct = new Map(problems.map((problem) => [JSON.stringify({ ...problem, from: undefined }), problem]));
    collection.clear();
    collection.set([...distinct.values()].map((one) => [vscode.Uri.file(one.file), [diagnosticOf(one, source)]]));
  }

  async function update(workspace: Workspace, { runId, workflowId, status, source }: RunSummary): Promise<void> {
    const root = workspace.folder.uri.fsPath;
    const owner = `${root}\n${workflowId}`;
    if (silent.has(owner)) return;
    const record = readings.get(runId)?.record ?? (await workspace.app.run(runId));
    if (!allSteps(record.workflow).some(mayGiveProblems)) {
      forget((name) => name.startsWith(`${owner}\n`));
      return void silent.add(owner);
    }
    const reading: Reading = readings.get(runId) ?? {
      record,
      steps: new RunSteps(),
      reported: new Map(),
      seen: new Set(),
    };
    readings.set(runId, reading);
    const scope = scopeOf(record, root);
    for (const key of await readOn(workspace, runId, reading)) {
      const steps = reading.reported.get(key)!;
      const found = steps
        .flatMap((step) => problemsOf(step, root))
        .map((one) => ({ ...one, from: scope?.length === 1 ? scope[0] : undefined }));
      // A step that broke down before it found anything has not shown that the old problems are gone.
      if (found.length === 0 && steps.some(({ status }) => status !== 'completed')) continue;
      const name = `${owner}\n${key}`;
      const kept = shown
        .get(name)
        ?.problems.filter(({ file, from }) => scope && !scope.includes(file) && !scope.includes(from ?? file));
      show(name, root, `${workflowId}/${steps[0]!.id}`, [...found, ...(kept ?? [])].slice(0, 5 * MOST_PROBLEMS));
    }
    if (status === 'completed' && source === 'editor') void announce(workflowId, root, reading);
  }

  /** One at a time, so that an earlier look is never shown over a later one. */
  function hear(workspace: Workspace, run: RunSummary): Promise<void> {
    const updated = updating.then(() => update(workspace, run));
    updating = updated.catch(() => undefined);
    return hasEnded(run.status) ? updated.finally(() => readings.delete(run.runId)) : updated;
  }

  const underWay = new Listing(workspaces, 'runs', async (workspace) => {
    const { items } = await activeRuns.of(workspace);
    for (const run of items.toReversed()) if (run.status === 'running') await hear(workspace, run);
    return [];
  });

  function forget(isGone: (name: string, root: string) => boolean): void {
    for (const [name, { root, collection }] of shown)
      if (isGone(name, root) && shown.delete(name)) collection.dispose();
  }

  const following = workspaces.onDidChange(({ change }) => {
    if (change.type !== 'workflows') return;
    silent.clear();
    forget((_, root) => !workspaces.at(root));
  });
  const clearing = vscode.commands.registerCommand('baton.clearProblems', () => forget(() => true));
  return {
    hear,
    dispose() {
      clearing.dispose();
      following.dispose();
      underWay.dispose();
      forget(() => true);
    },
  };
}
