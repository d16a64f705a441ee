import { currentBranch, isAncestor, tipOf, type Repository } from '../../git/repository.ts';
import type { EffectContext, EffectHost } from '../context.ts';
import { folderOf, readRecord, type WorktreeRecord } from './records.ts';

export interface Destination {
  /** Undefined for the branch that is checked out. */
  branch?: string;
  /** The branch that is checked out would do as well, and only a person knows which is meant. */
  orCurrent?: string;
}

export function recordOfBranch(host: EffectHost, branch: string): WorktreeRecord | undefined {
  const dir = folderOf(host, branch);
  return dir ? readRecord(dir) : undefined;
}

/** A worktree's work is meant for the branch that it started from, as long as that exists. */
export async function destinationOf(repository: Repository, record: WorktreeRecord | undefined): Promise<Destination> {
  if (!record?.target) return {};
  const current = await currentBranch(repository);
  if (!current || current === record.target || !(await tipOf(repository, record.target))) return {};
  const isOpen = record.state === 'open' && (await isAncestor(repository, record.base, 'HEAD'));
  return { branch: record.target, orCurrent: isOpen ? current : undefined };
}

/** Where a branch is to land: undefined for the current branch, and null where a person was asked and did not say. */
type Chosen = string | undefined | null;

/** Asks at most once about each branch that work started from. */
export function destinationChooser(
  repository: Repository,
  context: EffectContext,
): (branch: string) => Promise<Chosen> {
  const answers = new Map<string, string | null>();

  async function ask(started: string, current: string): Promise<string | null> {
    const text = `The work started from ${started}, but ${current} is checked out now. Which branch should it land on?`;
    const options = [started, current];
    const answer = await context.ask({ kind: 'question', message: text, parts: [{ text, options }] });
    const said = answer?.choice === 'answer' ? (answer.data as string[])[0]?.trim() : undefined;
    return options.find((option) => option === said) ?? null;
  }

  return async (name) => {
    const record = recordOfBranch(context.host, name);
    const { branch, orCurrent } = await destinationOf(repository, record);
    if (!branch || !orCurrent) return branch;
    if (!answers.has(branch)) answers.set(branch, await ask(branch, orCurrent));
    return answers.get(branch);
  };
}
