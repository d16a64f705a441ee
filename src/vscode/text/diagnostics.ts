import * as vscode from 'vscode';
import type { WorkflowEntry } from '../../app/api.ts';
import { isError, type Problem } from '../../model/errors.ts';
import type { Services } from '../services.ts';
import { reportError } from '../ui/report-error.ts';
import { unsavedPrompts } from './prompt-files.ts';

const TYPING_PAUSE_MS = 250;

/** Without the text, a problem is taken to end on its own line. The editor cuts a longer range to the line. */
export function rangeOf({
  line,
  column,
  start,
  end,
}: Pick<Problem, 'line' | 'column' | 'start' | 'end'>): vscode.Range {
  return new vscode.Range(line - 1, column - 1, line - 1, column - 1 + end - start);
}

function diagnosticOf(problem: Problem): vscode.Diagnostic {
  const { Error, Warning } = vscode.DiagnosticSeverity;
  const severity = isError(problem) ? Error : Warning;
  return Object.assign(new vscode.Diagnostic(rangeOf(problem.origin ?? problem), problem.message, severity), {
    source: 'Baton',
    code: problem.code,
  });
}

/** The editor's JSON support, and Red Hat's YAML extension, report the syntax errors of open files themselves. */
function isReportedByOthers({ code }: Problem, uri: vscode.Uri): boolean {
  if (code !== 'syntax') return false;
  const language = vscode.workspace.textDocuments.find((open) => open.uri.toString() === uri.toString())?.languageId;
  if (language === 'yaml') return vscode.extensions.getExtension('redhat.vscode-yaml') !== undefined;
  return language === 'json' || language === 'jsonc';
}

export function unsavedDocument(uri: vscode.Uri): vscode.TextDocument | undefined {
  return vscode.workspace.textDocuments.find(
    (document) => document.isDirty && document.uri.toString() === uri.toString(),
  );
}

/** Each workflow's file and each of its prompts has an entry. Steps that share a prompt show a problem of it once. */
function diagnosticsByFile(entries: WorkflowEntry[]): Map<string, vscode.Diagnostic[]> {
  const all = new Map<string, Problem[]>();
  const listOf = (file: string): Problem[] => {
    const uri = vscode.Uri.file(file).toString();
    return all.get(uri) ?? all.set(uri, []).get(uri)!;
  };
  for (const { file, files = [], problems } of entries) {
    for (const each of [{ file }, ...files]) listOf(each.file);
    for (const problem of problems) {
      const { origin, message } = problem;
      const list = listOf(origin?.file ?? file);
      if (!origin || !list.some((other) => other.origin?.start === origin.start && other.message === message))
        list.push(problem);
    }
  }
  return new Map([...all].map(([uri, problems]) => [uri, problems.map(diagnosticOf)]));
}

/** Keeps every workflow's problems in the Problems panel: of its text while that is unsaved, else of its file. */
export function registerDiagnostics({ workflows, log }: Services): vscode.Disposable {
  const collection = vscode.languages.createDiagnosticCollection('baton');
  let shown = new Set<string>();
  let round = 0;
  let timer: NodeJS.Timeout | undefined;

  async function update(): Promise<void> {
    const mine = ++round;
    const checks = (await workflows.all()).flatMap(({ workspace, items }) =>
      items.map(async (entry) => {
        const uri = vscode.Uri.file(entry.file);
        const text = unsavedDocument(uri)?.getText();
        const prompts = unsavedPrompts(entry);
        const checked = text === undefined && !prompts ? entry : await workspace.app.check(entry.file, text, prompts);
        return [
          uri.toString(),
          { ...checked, problems: checked.problems.filter((problem) => !isReportedByOthers(problem, uri)) },
        ] as const;
      }),
    );
    // A file of the home folder is listed by every workspace, and is shown once.
    const byFile = diagnosticsByFile([...new Map(await Promise.all(checks)).values()]);
    if (mine !== round) return;
    for (const file of shown) if (!byFile.has(file)) collection.delete(vscode.Uri.parse(file));
    collection.set([...byFile].map(([file, diagnostics]) => [vscode.Uri.parse(file), diagnostics]));
    shown = new Set(byFile.keys());
  }

  function schedule(delay: number): void {
    clearTimeout(timer);
    timer = setTimeout(() => void update().catch((error: unknown) => reportError(log, error)), delay);
  }

  function edited({ uri }: vscode.TextDocument): void {
    if (shown.has(uri.toString())) schedule(TYPING_PAUSE_MS);
  }

  return vscode.Disposable.from(
    collection,
    workflows.onDidChange(() => schedule(0)),
    vscode.workspace.onDidChangeTextDocument(({ document }) => edited(document)),
    vscode.workspace.onDidOpenTextDocument(edited),
    vscode.workspace.onDidCloseTextDocument(edited),
    { dispose: () => clearTimeout(timer) },
  );
}
