import * as vscode from 'vscode';
import { count } from '../../model/format.ts';
import { isAccepted, verdictWords, type Round } from '../../views/loop-view.ts';
import { statusOfAll } from '../../views/phases.ts';
import { statusIcons } from '../ui/run-labels.ts';
import { firstLine } from './status-row.ts';
import { icon, type Row } from './tree.ts';

const CONTINUED = { icon: 'issue-reopened', colour: statusIcons.suspended.colour };

/** A round of a loop, which holds its steps and then the gaps that the verifier found. */
export function roundRow(id: string, { number, steps, end }: Round, usage: string, stepRows: () => Row[]): Row {
  const status = statusOfAll(steps);
  const unjudged = statusIcons[status === 'completed' ? 'pending' : status];
  const look = !end ? unjudged : isAccepted(end) ? statusIcons.completed : CONTINUED;
  const gaps = end?.gaps ?? [];
  return {
    id: `${id} round ${number}`,
    label: `Round ${number}`,
    description: [end ? verdictWords(end) : 'No verdict', gaps.length > 0 && count(gaps.length, 'gap'), usage]
      .filter(Boolean)
      .join(' · '),
    iconPath: icon(look.icon, look.colour),
    collapsibleState: vscode.TreeItemCollapsibleState.Collapsed,
    children: () => [
      ...stepRows(),
      ...gaps.map((gap, index) => ({
        id: `${id} round ${number} gap ${index}`,
        label: firstLine(gap),
        tooltip: gap,
        iconPath: icon('circle-small-filled', CONTINUED.colour),
      })),
    ],
  };
}
