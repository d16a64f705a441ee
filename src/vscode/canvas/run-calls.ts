import * as vscode from 'vscode';
import { BatonError } from '../../model/errors.ts';
import type { Choice } from '../../model/events.ts';
import { offerIn } from '../agent-offer.ts';
import type { Workspace, Workspaces } from '../workspaces.ts';
import type { CanvasHost } from './protocol.ts';

type RunCalls = Pick<
  CanvasHost,
  | 'enable'
  | 'controlTriggers'
  | 'start'
  | 'cancel'
  | 'answer'
  | 'runs'
  | 'batches'
  | 'step'
  | 'log'
  | 'openLog'
  | 'openSession'
  | 'agentOffer'
>;

const RECENT_RUNS = 20;
const TRIGGER_ACTIONS = ['enableTriggers', 'unpause', 'copyWebhook'];

export function workspaceOf(uri: vscode.Uri, workspaces: Workspaces): Workspace {
  const workspace = workspaces.of(uri);
  if (!workspace) throw new BatonError('no-workspace', 'Open the folder that holds this workflow to check and run it.');
  return workspace;
}

/** The page's calls about runs. Those that act go through the commands, so that they ask what the palette asks. */
export function runCalls(uri: vscode.Uri, workspaces: Workspaces): RunCalls {
  const app = (): Workspace['app'] => workspaceOf(uri, workspaces).app;
  async function execute(
    command: string,
    target: { runId: string; step?: string; choice?: Choice; texts?: string[] },
  ): Promise<void> {
    await vscode.commands.executeCommand(command, { root: workspaceOf(uri, workspaces).folder.uri.fsPath, ...target });
  }
  return {
    enable: async () => vscode.commands.executeCommand<void>('baton.enable', uri),
    async controlTriggers(action) {
      if (TRIGGER_ACTIONS.includes(action)) await vscode.commands.executeCommand(`baton.${action}`, uri);
    },
    start: async () => vscode.commands.executeCommand<string | undefined>('baton.run', uri),
    cancel: (runId) => execute('baton.cancel', { runId }),
    answer: (runId, step, { choice, texts }) => execute('baton.answer', { runId, step, choice, texts }),
    openSession: (runId, step) => execute('baton.openSession', { runId, step }),
    agentOffer: () => offerIn(workspaceOf(uri, workspaces)),
    runs: (workflowId) => app().runs({ workflowId, limit: RECENT_RUNS }),
    batches: (runId, seq) => app().batches(runId, seq),
    step: (runId, key) => app().step(runId, key),
    log: (runId, key, from) => app().log(runId, key, from),
    async openLog(runId, key) {
      const { file } = await app().log(runId, key, -1);
      await vscode.commands.executeCommand('vscode.open', vscode.Uri.file(file));
    },
  };
}
