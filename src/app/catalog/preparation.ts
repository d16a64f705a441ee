import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { BatonError, formatProblem, isError, type Problem } from '../../model/errors.ts';
import type { Workflow } from '../../model/workflow/workflow.ts';
import type { Preparation } from '../../model/workflow/worktree.ts';
import type { Consents } from './consents.ts';
import type { Reachable } from './reach.ts';
import type { Source, SourceFiles } from './source-files.ts';

/** A script's calls, and a workflow that is known only in a run, may ask for one. */
function mayMakeWorktree({ step, needs, calls, inWorktree }: Reachable): boolean {
  const isOpenEnded = calls.includes(undefined) || (step.type === 'script' && needs.includes('agent'));
  return inWorktree || isOpenEnded || (step.type === 'agent' && step.worktree === true);
}

async function load(text: Source['text']): Promise<{ preparation: Preparation; problems: Problem[] }> {
  if (typeof text !== 'string') return { preparation: {}, problems: [text] };
  return (await import('../../language/load-preparation.ts')).loadPreparation(text);
}

/** The file in which a repository gives `setup` and `copy` for all its worktrees. Its command runs as a workflow's does. */
export class PreparationFile {
  readonly path: string;
  private readonly sources: SourceFiles;
  private readonly consents: Consents;

  constructor({ root, sources, consents }: { root: string; sources: SourceFiles; consents: Consents }) {
    [this.path, this.sources, this.consents] = [join(root, '.opencode', 'worktree.yaml'), sources, consents];
  }

  /** The file, where it exists and a run with these steps may use it. */
  usedBy(steps: readonly Reachable[]): Source | undefined {
    return steps.some(mayMakeWorktree) && existsSync(this.path) ? this.sources.read(this.path) : undefined;
  }

  async problems(text = this.sources.read(this.path).text): Promise<Problem[]> {
    return (await load(text)).problems;
  }

  /** Whether it is as it was when the caller was enabled, or does not concern the caller. */
  isCovered(caller: string, steps: readonly Reachable[]): boolean {
    const source = this.usedBy(steps);
    return !source || this.consents.mayCall(caller)?.(source) === true;
  }

  /** `triggered` is the file of a workflow that starts by itself, and so may use only what its consent covers. */
  async read({ id }: Workflow, steps: readonly Reachable[], triggered?: string): Promise<Preparation | undefined> {
    const text = this.usedBy(steps)?.text;
    if (text === undefined) return undefined;
    if (triggered !== undefined && !this.isCovered(triggered, steps))
      throw new BatonError(
        'not-enabled',
        `${this.path} is new or has changed since you enabled the triggers of "${id}". Read it, and enable them again.`,
      );
    const { preparation, problems } = await load(text);
    const errors = problems.filter(isError).map((problem) => formatProblem(this.path, problem));
    if (errors.length > 0) throw new BatonError('invalid-workflow', errors.join('\n'));
    return preparation;
  }
}
