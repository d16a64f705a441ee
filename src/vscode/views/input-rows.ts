import * as vscode from 'vscode';
import type { Path } from '../../model/json.ts';
import { START_KEY } from '../../model/run/keys.ts';
import type { RunSummary } from '../../model/run/summary.ts';
import type { Peek } from '../../views/output-page.ts';
import { describeHead, inputsLine, peekLine } from '../../views/run-inputs.ts';
import type { RemoteApp } from '../engine/protocol.ts';
import { icon, type Row } from './tree.ts';

const { None, Collapsed } = vscode.TreeItemCollapsibleState;

/** The row above a run's steps that says what it was started with. A run with no inputs has none. */
export async function inputRows(app: RemoteApp, root: string, { runId, head }: RunSummary): Promise<Row[]> {
  const top = await app.peekInputs(runId, [], 0);
  const description = top && inputsLine(top);
  if (!description) return [];
  const command = { title: 'Show Run', command: 'baton.showRun', arguments: [{ root, runId, step: START_KEY }] };
  const idOf = (path: Path): string => `${root} ${runId} inputs ${JSON.stringify(path)}`;

  function rowsIn(value: Peek | undefined, path: Path): Row[] {
    if (!value || !('entries' in value)) return [];
    const rows = value.entries.map(([name, inner]): Row => {
      const at = [...path, name];
      return {
        ...{ id: idOf(at), label: String(name), description: peekLine(inner), command },
        collapsibleState: 'entries' in inner && inner.size > 0 ? Collapsed : None,
        children: async () => rowsIn(await app.peekInputs(runId, at, 0), at),
      };
    });
    const more = value.size - rows.length;
    return more > 0 ? [...rows, { id: `${idOf(path)} more`, label: `${more} more on the canvas`, command }] : rows;
  }

  const headRows = head
    ? [{ id: `${idOf([])} head`, label: describeHead(head), iconPath: icon('git-commit'), command }]
    : [];
  return [
    {
      ...{ id: idOf([]), label: 'Inputs', description, command },
      iconPath: icon('symbol-parameter'),
      collapsibleState: Collapsed,
      children: () => [...rowsIn(top, []), ...headRows],
    },
  ];
}
