import * as vscode from 'vscode';
import { BatonError } from '../../model/errors.ts';
import { labelOf } from '../../model/run/keys.ts';
import { formatUsage } from '../../model/run/usage.ts';
import { KEY_VARIABLE } from '../../model/secrets/variables.ts';
import type { SessionCommand } from '../../model/steps/agent-catalog.ts';
import { hasSession } from '../../views/has-session.ts';
import { statusWords } from '../../views/labels.ts';
import { RunTree } from '../../views/run-tree.ts';
import type { Workspace } from '../engine/workspaces.ts';
import type { RunTarget, Services } from '../services.ts';
import { pickOne } from '../ui/pick-one.ts';
import { plain } from '../ui/plain-text.ts';
import { formatTime, statusIcons } from '../ui/run-labels.ts';
import { workspaceOf } from './run-commands.ts';

const RECENT_RUNS = 20;

type SessionPick = vscode.QuickPickItem & RunTarget & { step: string };

async function sessionsIn({ app, folder }: Workspace): Promise<SessionPick[]> {
  const runs = (await app.runs({ limit: 200 })).filter(({ tokens, endedAt }) => tokens > 0 || endedAt === undefined);
  const picks = runs.slice(0, RECENT_RUNS).map(async (run) => {
    const steps = await RunTree.read(app, run.runId);
    return steps
      .all()
      .filter(hasSession)
      .map(({ key, status, usage }) => ({
        label: plain(`${run.workflowId} › ${labelOf(key)}`),
        description: [statusWords[status], formatTime(run.startedAt), formatUsage(usage)].filter(Boolean).join(' · '),
        iconPath: new vscode.ThemeIcon(statusIcons[status].icon),
        ...{ root: folder.uri.fsPath, runId: run.runId, step: key },
      }));
  });
  return (await Promise.all(picks)).flat();
}

async function pickSession({ workspaces }: Services): Promise<SessionPick> {
  const picks = (await Promise.all(workspaces.all().map(sessionsIn))).flat();
  if (picks.length === 0) throw new BatonError('no-session', 'No recent run has an agent step that has started.');
  return pickOne(picks, { placeHolder: 'Whose session do you want to open?' });
}

const terminals = new Map<string, vscode.Terminal>();

/** Shows a chat in OpenCode's own interface. One that is open already comes forward, unless a `fresh` one is wanted. */
export async function openChat(
  name: string,
  command: () => Promise<SessionCommand>,
  { fresh = false } = {},
): Promise<void> {
  const { program, args, env, cwd } = await vscode.window.withProgress(
    { location: vscode.ProgressLocation.Window, title: 'Opening the session' },
    command,
  );
  const id = args.join(' ');
  const open = terminals.get(id);
  if (!fresh && open && !open.exitStatus) return open.show();
  const terminal = vscode.window.createTerminal({
    name: plain(name),
    iconPath: new vscode.ThemeIcon('sparkle'),
    location: vscode.TerminalLocation.Editor,
    shellPath: program,
    shellArgs: args,
    // A terminal inherits the editor's environment, and the agent's shells the terminal's.
    env: { ...env, [KEY_VARIABLE]: null },
    cwd,
    // Its server does not outlast the window.
    isTransient: true,
  });
  terminals.set(id, terminal);
  // Shown any sooner from a webview's button, the terminal would not get the keyboard focus.
  await terminal.processId;
  terminal.show();
}

export async function openSession(services: Services, given?: RunTarget): Promise<void> {
  const target = given?.step === undefined ? await pickSession(services) : { ...given, step: given.step };
  await openChat(labelOf(target.step), () =>
    workspaceOf(services, target).app.sessionCommand(target.runId, target.step),
  );
}
