import * as vscode from 'vscode';
import { formatDuration } from '../../model/format.ts';
import type { StepView } from '../../model/run/fold-run.ts';
import type { Key } from '../../model/run/keys.ts';
import { formatUsage } from '../../model/run/usage.ts';
import { statusWords } from '../../views/labels.ts';
import { statusOfAll } from '../../views/phases.ts';
import type { RunTree } from '../../views/run-tree.ts';
import { statusIcons } from '../ui/run-labels.ts';
import { icon, type Row } from './tree.ts';

const GROUP = 100;

/** A row for each round of a repeat. The first hundred stand alone, so that they never move, and the rest by hundreds. */
export function repeatRows(id: string, tree: RunTree, key: Key, stepRow: (step: StepView) => Row): Row[] {
  const latest = tree.latestRound(key);
  const numbers = (from: number): number[] =>
    Array.from({ length: Math.min(GROUP, latest - from + 1) }, (_, index) => from + index);

  function row(name: string, label: string, steps: StepView[], children: () => Row[]): Row {
    const status = statusOfAll(steps);
    const end = Math.max(...steps.map(({ endedAt }) => endedAt ?? Infinity));
    const time = status === 'completed' ? formatDuration(end - steps[0]!.startedAt) : statusWords[status];
    return {
      id: `${id} ${name}`,
      label,
      description: [time, formatUsage(tree.usageOfAll(steps))].filter(Boolean).join(' · '),
      iconPath: icon(statusIcons[status].icon, statusIcons[status].colour),
      collapsibleState: vscode.TreeItemCollapsibleState.Collapsed,
      children,
    };
  }
  const stepsOf = (round: number): StepView[] => tree.stepsOfRound(key, round);
  const roundRow = (round: number): Row =>
    row(`round ${round}`, `Round ${round}`, stepsOf(round), () => stepsOf(round).map(stepRow));

  const rows = numbers(1).map(roundRow);
  for (let from = GROUP + 1; from <= latest; from += GROUP) {
    const rounds = numbers(from);
    rows.push(
      row(`from ${from}`, `Rounds ${from}–${rounds.at(-1)}`, rounds.flatMap(stepsOf), () => rounds.map(roundRow)),
    );
  }
  return rows;
}
