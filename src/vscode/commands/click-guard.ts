import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { isRead } from '../../views/reading-time.ts';
import { sayNotAnswered } from '../inbox/send-answer.ts';
import type { Services } from '../services.ts';
import { isRow } from '../views/tree.ts';

const STARTS = ['run', 'runInWorktree', 'runInBackground', 'rerun', 'tryStep'];
const ANSWERS = ['approve', 'reject', 'answer'];
const DOUBLE_CLICK_MS = 500;

type Target = Partial<Record<'root' | 'uri' | 'workflow' | 'runId' | 'step', unknown>>;

const keyOf = (target: Target): string =>
  String(target instanceof vscode.Uri ? target : [target.root, target.uri, target.workflow, target.runId, target.step]);

interface ClickGuard extends vscode.Disposable {
  /** Does `work`, unless the click that asks for it cannot have been meant. */
  pass(command: string, args: unknown[], work: () => Promise<unknown>): Promise<unknown>;
}

/** VS Code's own buttons call a command for each click, and do not say which was the second of two. */
export function clickGuard({ activeRuns }: Services): ClickGuard {
  const starting = new Map<string, Promise<unknown>>();
  let [rows, movedAt, clickedAt] = ['', -Infinity, -Infinity];

  function startOnce(key: string, work: () => Promise<unknown>): Promise<unknown> {
    const first = starting.get(key);
    if (first) return first;
    const started = work();
    starting.set(key, started);
    void Promise.allSettled([started, sleep(DOUBLE_CLICK_MS)]).then(() => starting.delete(key));
    return started;
  }

  function takesAnswer(): boolean {
    const isSecond = !isRead(clickedAt);
    clickedAt = performance.now();
    if (!isSecond && !isRead(movedAt)) sayNotAnswered();
    return !isSecond && isRead(movedAt);
  }

  const following = activeRuns.onDidChange(async () => {
    const runs = (await activeRuns.all()).flatMap(({ items }) => items);
    const now = String(runs.map(({ runId, questions }) => [runId, questions.map(({ key }) => key)]));
    if (now !== rows) [rows, movedAt] = [now, performance.now()];
  });

  return {
    pass(command, [given, options], work) {
      if (typeof given !== 'object' || given === null) return work();
      // A form sends its inputs once by itself.
      if (STARTS.includes(command) && !(options instanceof Object && 'inputs' in options))
        return startOnce(`${command} ${keyOf(given)}`, work);
      return ANSWERS.includes(command) && isRow(given) && !takesAnswer() ? Promise.resolve() : work();
    },
    dispose: () => void following.dispose(),
  };
}
