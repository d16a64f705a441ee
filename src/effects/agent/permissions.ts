import { resolve } from 'node:path';
import type { Observer, PermissionRequest } from '../../agents/backend.ts';
import { UNANSWERED } from '../../model/steps/agent.ts';
import { isInside, realPath } from '../../system/paths.ts';
import type { EffectContext } from '../context.ts';
import { runFolder } from '../run-files.ts';
import { describeRequest } from './describe-request.ts';
import type { AgentLog } from './log.ts';

const GO_ON = 'Go on without it, and say so in your answer.';

interface Options {
  /** Who asks, as the start of a sentence. */
  asker: string;
  /** The name of the back end, in which a person may answer too. */
  backend: string;
  /** Where the session works. */
  directory: string;
  onDenied?: (what: string) => void;
}

const FILE_PERMISSIONS = ['external_directory', 'read', 'edit'];

/** A link in the folder that leads out of it does not count. */
function isAllWithin(folder: string, { patterns }: PermissionRequest, { worktree, workspace }: EffectContext): boolean {
  const isWithin = (pattern: string): boolean =>
    isInside(realPath(folder), realPath(resolve(worktree ?? workspace, pattern)));
  try {
    return patterns.length > 0 && patterns.every(isWithin);
  } catch {
    return false;
  }
}

/** The run's artifacts, and the files of its oversize outputs, which lie outside a linked worktree or a submodule. */
function isAboutRunFiles(request: PermissionRequest, context: EffectContext): boolean {
  const { artifacts, host, runId } = context;
  if (artifacts && FILE_PERMISSIONS.includes(request.permission) && isAllWithin(artifacts, request, context))
    return true;
  return request.permission === 'external_directory' && isAllWithin(runFolder(host.dataDir, runId), request, context);
}

/** Puts an agent's permission requests and questions to a person. */
export function askPerson(
  context: EffectContext,
  log: AgentLog,
  { asker, backend, directory, onDenied }: Options,
): Pick<Observer, 'permit' | 'answer'> {
  const granted = new Set<string>();
  const waiting = new Map<AbortController, string[]>();
  const areGranted = (grants: string[]): boolean => grants.every((grant) => granted.has(grant));

  /** Gives what the agent is told. */
  function deny(what: string, byPerson: boolean, settled?: AbortSignal): string {
    const why = byPerson ? 'the person refused' : UNANSWERED;
    if (settled?.aborted) log.line(`Settled in ${backend}: ${what}`);
    else if (!context.signal.aborted) {
      onDenied?.(`${what} (${why})`);
      log.line(`Denied, as ${why}: ${what}`);
    }
    return `This was denied, as ${why}. ${GO_ON}`;
  }

  return {
    async permit(request, settled) {
      const { wish, what, diff, covers, grants } = describeRequest(request, directory);
      if (areGranted(grants) || isAboutRunFiles(request, context)) return { allow: true };
      const covered = new AbortController();
      waiting.set(covered, grants);
      const answer = await context.ask(
        { kind: 'permission', message: `${asker} asks to ${wish}`, diff, covers },
        AbortSignal.any([covered.signal, ...(settled ? [settled] : [])]),
      );
      waiting.delete(covered);
      if (answer?.choice === 'always') {
        for (const grant of grants) granted.add(grant);
        for (const [other, asked] of waiting) if (areGranted(asked)) other.abort();
      } else if (answer?.choice !== 'allow' && !covered.signal.aborted) {
        return { allow: false, reason: deny(what, answer !== undefined, settled) };
      }
      log.line(`Allowed: ${what}`);
      return { allow: true };
    },

    async answer(questions, settled) {
      const message = questions.map(({ text }) => text).join('\n');
      const answer = await context.ask({ kind: 'question', message, parts: questions }, settled);
      if (answer?.choice === 'answer') {
        const chosen = (answer.data as (string | string[])[]).map((texts) => [texts].flat());
        questions.forEach(({ text }, index) => log.line(`Answered "${text}": ${chosen[index]!.join(', ')}`));
        return chosen;
      }
      const reason = deny(`question: ${message}`, answer !== undefined, settled);
      return questions.map(() => [reason]);
    },
  };
}
