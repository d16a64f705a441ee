import * as vscode from 'vscode';
import { BatonError } from '../../model/errors.ts';
import type { Phase } from '../../model/steps/loop.ts';
import { offerIn } from '../agent-offer.ts';
import type { Workspace, Workspaces } from '../engine/workspaces.ts';
import { sendCardAnswer } from '../inbox/send-answer.ts';
import { builtinAt, workflowAt } from '../loops/builtin-loops.ts';
import { draftAt } from '../playbooks/draft-uri.ts';
import { runAt } from './past-runs.ts';
import type { CanvasHost } from './protocol.ts';

type RunCalls = Pick<
  CanvasHost,
  | 'enable'
  | 'controlTriggers'
  | 'start'
  | 'cancel'
  | 'say'
  | 'stopLoop'
  | 'loops'
  | 'answer'
  | 'sinceAsked'
  | 'review'
  | 'showStepChanges'
  | 'onKeptWork'
  | 'startWith'
  | 'runs'
  | 'batches'
  | 'repair'
  | 'log'
  | 'openLog'
  | 'openSession'
  | 'agentOffer'
>;

const RECENT_RUNS = 20;
const REPAIRS = ['rerun', 'tryStep', 'pinOutput', 'editPin', 'unpin'];
const KEPT_ACTIONS = ['reviewChanges', 'openWorktree', 'mergeRun', 'discardRun', 'undoRun', 'redoRun'];
const ASKERS = ['run', 'rerun', 'tryStep'];
const TRIGGER_ACTIONS = ['enableTriggers', 'unpause', 'copyWebhook'];

export function workspaceOf(uri: vscode.Uri, workspaces: Workspaces): Workspace {
  const address = runAt(uri) ?? draftAt(uri) ?? builtinAt(uri);
  const workspace = address ? workspaces.at(address.root) : workspaces.of(uri);
  if (!workspace) throw new BatonError('no-workspace', 'Open the folder that holds this workflow to check and run it.');
  return workspace;
}

/** The page's calls about runs. Those that change something run the commands, and so ask for the same confirmations. */
export function runCalls(uri: vscode.Uri, workspaces: Workspaces): RunCalls {
  const app = (): Workspace['app'] => workspaceOf(uri, workspaces).app;
  const targetOf = (root: string, runId?: string, step?: string): object =>
    runId === undefined ? { root, workflow: workflowAt(uri), step } : { root, runId, step };
  async function execute(command: string, target: { runId: string; step?: string }): Promise<void> {
    await vscode.commands.executeCommand(command, { root: workspaceOf(uri, workspaces).folder.uri.fsPath, ...target });
  }
  return {
    enable: async () => vscode.commands.executeCommand<void>('baton.enable', uri),
    async controlTriggers(action) {
      if (TRIGGER_ACTIONS.includes(action)) await vscode.commands.executeCommand(`baton.${action}`, uri);
    },
    start: async ({ worktree, background }) =>
      vscode.commands.executeCommand<string | undefined>(
        background ? 'baton.runInBackground' : worktree ? 'baton.runInWorktree' : 'baton.run',
        {
          root: workspaceOf(uri, workspaces).folder.uri.fsPath,
          uri,
        },
      ),
    async repair(action, { runId, step }) {
      const target = targetOf(workspaceOf(uri, workspaces).folder.uri.fsPath, runId, step);
      if (REPAIRS.includes(action)) await vscode.commands.executeCommand(`baton.${action}`, target);
    },
    cancel: (runId) => execute('baton.cancel', { runId }),
    say: async (runId, step, text) => (await app().say(runId, text, step)).taken,
    stopLoop: (runId) => execute('baton.stopLoop', { runId }),
    loops: async () =>
      (await app().loops()).flatMap(({ loop }): [string, Phase[]][] => (loop ? [[loop.id, loop.phases]] : [])),
    answer: (runId, step, { choice, data }) => sendCardAnswer(app(), runId, { step, choice, data }),
    sinceAsked: (runId, key) => app().sinceAsked(runId, key),
    review: (runId) => execute('baton.reviewChanges', { runId }),
    showStepChanges: (runId, { step, path, previous }) =>
      execute('baton.showStepChanges', { runId, ...{ step, path, previous } }),
    async onKeptWork(action, runId) {
      if (KEPT_ACTIONS.includes(action)) await execute(`baton.${action}`, { runId });
    },
    async startWith({ action, root, runId, step, worktree, background }, inputs) {
      const target = action === 'run' ? { root, uri } : targetOf(root, runId, step);
      return ASKERS.includes(action)
        ? vscode.commands.executeCommand(`baton.${action}`, target, { inputs, worktree, background })
        : undefined;
    },
    openSession: (runId, step) => execute('baton.openSession', { runId, step }),
    agentOffer: () => offerIn(workspaceOf(uri, workspaces)),
    runs: (workflowId) => app().runs({ workflowId, limit: RECENT_RUNS }),
    batches: (runId, seq) => app().batches(runId, seq),
    async log(runId, key, from, bytes) {
      const chunk = await app().log(runId, key, from);
      if (chunk.end - chunk.start <= bytes) return chunk;
      // `encodeInto` stops short of a character that would be cut.
      const { read, written } = new TextEncoder().encodeInto(chunk.text, new Uint8Array(bytes));
      return { ...chunk, text: chunk.text.slice(0, read), end: chunk.start + written };
    },
    async openLog(runId, key) {
      const { file } = await app().log(runId, key, -1);
      await vscode.commands.executeCommand('vscode.open', vscode.Uri.file(file));
    },
  };
}
