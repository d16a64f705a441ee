import * as vscode from 'vscode';
import { BatonError } from '../../model/errors.ts';
import { asText, isScalar, stringifyJson, valueAt, type Json } from '../../model/json.ts';
import { peekAt } from '../../views/output-page.ts';
import { needsOf } from '../../views/timeline.ts';
import type { RemoteApp } from '../engine/protocol.ts';
import { workflowAt } from '../loops/builtin-loops.ts';
import { textOf } from './code-snapshots.ts';
import { hasDefaultsOf, hasStepsOf, runAt } from './past-runs.ts';
import type { ViewCalls } from './protocol.ts';
import { searchLog } from './search-log.ts';

const MOST_FILES = 200;

export async function openLink(address: string): Promise<void> {
  if (/^https?:\/\//i.test(address)) await vscode.env.openExternal(vscode.Uri.parse(address, true));
}

async function copyValue(value: Json = null): Promise<void> {
  await vscode.env.clipboard.writeText(isScalar(value) ? asText(value) : stringifyJson(value, 2));
}

/** The page's calls that read a run. Each result is bounded in size, whatever the run printed. */
export function viewCalls(document: vscode.TextDocument, app: () => RemoteApp): ViewCalls {
  const { uri } = document;
  const workflowNow = (): ReturnType<RemoteApp['definition']> => app().definition(workflowAt(uri));
  return {
    async runFacts(runId) {
      const run = await app().run(runId);
      const { rerunOf, tried, pinned, reviewable, checkpoints, unverified } = run;
      const original = run.trialOf
        ? await app()
            .run(run.trialOf)
            .catch(() => undefined)
        : undefined;
      const repairs = original?.status === 'failed' ? original.runId : undefined;
      const about = { repairs, rerunOf, tried, pinned, reviewable, checkpoints, unverified };
      if (runAt(uri)) return { ...about, file: 'gone' };
      // A file that cannot be loaded is not the one that ran.
      const now = document.isDirty ? undefined : await workflowNow().catch(() => undefined);
      return { ...about, file: now && hasStepsOf(run, now) && hasDefaultsOf(run, now) ? 'same' : 'changed' };
    },
    async leftBy(runId) {
      const { worktree, kept, title, source, cause, startedAt, head, inputs } = await app().run(runId);
      const start = { title, source, cause, startedAt, head, inputs: peekAt(inputs, [], 0) };
      // Those of a run on Temporal may be on another machine.
      const listing = app().artifacts(runId);
      const undoable = await app()
        .undoable(runId)
        .catch(() => undefined);
      return { start, branch: worktree?.branch, kept, undoable, artifacts: await listing.catch(() => ({ files: [] })) };
    },
    changeCounts: (runId, keys) => app().changeCounts(runId, keys),
    async stepChanges(runId, step) {
      const changes = await app().stepChanges(runId, step);
      return { ...changes, sets: changes.sets.map(({ files }) => ({ files: files.slice(0, MOST_FILES) })) };
    },
    async openArtifact(runId, path) {
      const found = (await app().artifacts(runId)).files.find((each) => each.path === path);
      if (!found) throw new BatonError('no-artifact', `${path} is no longer among the run's artifacts.`);
      await vscode.commands.executeCommand('vscode.open', vscode.Uri.file(found.file));
    },
    runText: async (runId) => textOf((await app().run(runId)).workflow),
    needs: async (runId) => needsOf((await app().run(runId)).workflow),
    pins: async (workflowId) => Object.keys(await app().pins(workflowId)),
    peek: (runId, key, path, from) => app().peek(runId, key, path, from),
    peekInputs: (runId, path, from) => app().peekInputs(runId, path, from),
    searchLog: (runId, key, query, from) => searchLog((at) => app().log(runId, key, at), query, from),
    copy: async (text) => vscode.env.clipboard.writeText(text),
    copyOutput: async (runId, key, path) => copyValue(valueAt((await app().step(runId, key))?.output, path)),
    copyInput: async (runId, path) => copyValue(valueAt((await app().run(runId)).inputs, path)),
    openLink,
  };
}
