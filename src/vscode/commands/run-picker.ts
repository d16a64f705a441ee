import * as vscode from 'vscode';
import { BatonError, messageOf } from '../../model/errors.ts';
import { someOf } from '../../model/run/landing-words.ts';
import { shortId, type RunQuery } from '../../model/run/summary.ts';
import { marksOf, statusOfRun } from '../../views/labels.ts';
import { describeHead } from '../../views/run-inputs.ts';
import type { RunTarget, Services } from '../services.ts';
import { plain } from '../ui/plain-text.ts';
import { describeRun, statusIcons } from '../ui/run-labels.ts';

/** Runs with kept work are sifted from the list, so that is longer. */
const [MOST_LISTED, MOST_SIFTED] = [100, 200];

type RunPick = vscode.QuickPickItem & RunTarget;

async function runPicks({ workspaces }: Services, query: RunQuery): Promise<RunPick[]> {
  const lists = workspaces.all().map(async ({ app, folder }, _, { length }) =>
    (await app.runs({ limit: query.kept ? MOST_SIFTED : MOST_LISTED, ...query }))
      .filter(({ kept }) => kept ?? !query.kept)
      .map((run) => ({
        label: plain(run.workflowId),
        description: plain(
          [
            run.title,
            describeRun(run),
            ...marksOf(run),
            run.kept ? someOf(run.kept) : run.head && describeHead(run.head),
            shortId(run.runId),
            length > 1 && folder.name,
          ]
            .filter(Boolean)
            .join(' · '),
        ),
        iconPath: new vscode.ThemeIcon(statusIcons[statusOfRun(run)].icon),
        // It was found by more than its row shows.
        alwaysShow: true,
        ...{ root: folder.uri.fsPath, runId: run.runId },
      })),
  );
  return (await Promise.all(lists)).flat();
}

/** What is typed searches the whole history, starting with `query.search`. Escape cancels the command that asked. */
export async function pickRuns(services: Services, verb: string, query: RunQuery, many = false): Promise<RunTarget[]> {
  const newest = await runPicks(services, { ...query, search: undefined });
  if (newest.length === 0)
    throw new BatonError(
      'no-runs',
      query.kept ? `No ended run has a worktree to ${verb}.` : `There is no run to ${verb}.`,
    );
  const picker = Object.assign(vscode.window.createQuickPick<RunPick>(), {
    title: 'Search by text, input=value, date or id',
    placeholder: `Which ${many ? 'runs' : 'run'} do you want to ${verb}?`,
    value: query.search ?? '',
    canSelectMany: many,
    matchOnDescription: true,
    // Not in VS Code's types. Without it, rows are put in the order of how well their text matches, and not of time.
    sortByLabel: false,
  });
  const hint = picker.title;
  let searching: Promise<void> | undefined;

  /** Runs that are ticked stay in the list, so that none is acted on unseen. */
  function show(found: RunPick[], title: string): void {
    const ticked = many ? picker.selectedItems : [];
    const others = found.filter(({ runId }) => !ticked.some((pick) => pick.runId === runId));
    Object.assign(picker, { title, items: [...ticked, ...others] }, many && { selectedItems: ticked });
  }

  /** One search at a time, until the list is of the text as it stands. */
  async function search(): Promise<void> {
    picker.busy = true;
    for (let text; text !== picker.value;) {
      text = picker.value;
      const answer = await runPicks(services, { ...query, search: text }).catch(messageOf);
      if (text !== picker.value) continue;
      if (typeof answer === 'string') show([], answer);
      else if (answer.length >= MOST_LISTED) show(answer, `The newest ${answer.length}. ${hint}`);
      else show(answer, answer.length > 0 ? hint : `No run matches. ${hint}`);
    }
    [picker.busy, searching] = [false, undefined];
  }

  return new Promise<RunTarget[]>((resolve, reject) => {
    picker.onDidChangeValue(() => void (searching ??= search()));
    picker.onDidAccept(async () => {
      const picked = picker.selectedItems;
      // Enter may come before the list has caught up with the text, and must not take a run that the text rules out.
      await searching;
      const listed = picked.filter(({ runId }) => picker.items.some((item) => item.runId === runId));
      if (listed.length > 0) resolve(listed.map(({ root, runId }) => ({ root, runId })));
    });
    picker.onDidHide(() => reject(new vscode.CancellationError()));
    if (query.search) searching = search();
    else picker.items = newest;
    picker.show();
  }).finally(() => picker.dispose());
}

export async function pickRun(services: Services, verb: string, query: RunQuery = {}): Promise<RunTarget> {
  return (await pickRuns(services, verb, query))[0]!;
}
