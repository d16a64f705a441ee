import { asText, type JsonObject } from '../model/json.ts';
import { repeatId, worktreeKey, type Key } from '../model/run/keys.ts';
import { isReadOnly } from '../model/steps/agent.ts';
import type { Step } from '../model/steps/registry.ts';
import { renderFields } from '../model/templates/render.ts';
import type { RunWorktree } from '../model/workflow/worktree.ts';
import { isHalted, valuesOf, type Attempt, type Frame, type Result } from './frame.ts';
import { literalStep } from './literal-step.ts';
import { performShown, sayWorktree } from './shown-effect.ts';

const MOST_MENDS = 2;

/** Remembers an agent that wrote in the frame's worktree, to be asked if a hook refuses the commit at the end. */
export function noteWriter(step: Step, frame: Frame, output: JsonObject | undefined): void {
  if (!frame.lastWriter || step.type !== 'agent' || isReadOnly(step) || output?.branch !== undefined) return;
  if (typeof output?.sessionId === 'string') frame.lastWriter.is = { step, frame, session: output.sessionId };
}

export interface Closing {
  worktree: RunWorktree;
  /** Of the workflow's steps. */
  result: Result;
  message: string | undefined;
  parent: Key | undefined;
  runStep: Attempt['runStep'];
}

/** Goes on in the conversation of the last agent that wrote. False where there is none, or it failed. */
async function mend(
  { lastWriter, scope }: Frame,
  prompt: string,
  key: Key,
  runStep: Attempt['runStep'],
): Promise<boolean> {
  if (!lastWriter?.is || isHalted(scope)) return false;
  const { step, frame, session } = lastWriter.is;
  const asked = { ...renderFields(step, valuesOf(frame)), schema: undefined, findings: undefined, commit: undefined };
  const fields = { ...asked, cwd: undefined, prompt, session, timeout: step.timeout };
  const { status } = await runStep(literalStep('mend', 'agent', fields), key, { ...frame, scope, stale: true });
  return status === 'completed';
}

/** Commits what a completed workflow has left, and lets go of the worktree. Gives the workflow's result after that. */
export async function closeWorktree(
  frame: Frame,
  { worktree, result, message, parent, runStep }: Closing,
): Promise<Result> {
  const commits = result.status === 'completed' && !frame.run.isTrial;
  const effect = { type: 'closeWorktree', top: worktree.top, commits, message } as const;
  for (let count = 1; ; count++) {
    const key = worktreeKey(repeatId(commits ? 'commit' : 'keep', count), parent);
    const { ending, output } = await performShown(frame, key, effect, worktree.branch);
    if (output.removed) sayWorktree(frame, key, { ...worktree, removed: true });
    // A cancel may have come before the effect could let go of the worktree.
    if (ending.status === 'cancelled' && commits)
      return closeWorktree(frame, { worktree, result: ending, message, parent, runStep });
    if (ending.status === 'cancelled') continue;
    if (!commits || ending.status === 'completed') return result;
    const mendKey = worktreeKey(repeatId('mend', count), parent);
    if (!output.mend || count > MOST_MENDS || !(await mend(frame, asText(output.mend), mendKey, runStep)))
      return isHalted(frame.scope) ? { status: 'cancelled' } : ending;
  }
}
