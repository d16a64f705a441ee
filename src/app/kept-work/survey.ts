import { hash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { destinationOf } from '../../effects/worktree/destination.ts';
import { removeBorrowedConfig } from '../../effects/worktree/lifecycle.ts';
import type { WorktreeRecord } from '../../effects/worktree/records.ts';
import { safeBranchOf } from '../../effects/worktree/unmerged.ts';
import { touchedFiles } from '../../git/diff.ts';
import { treeOfFiles } from '../../git/loose-commit.ts';
import { currentBranch, fromWorkspace, isAncestor, statusOf, tipOf, type Repository } from '../../git/repository.ts';
import { BatonError } from '../../model/errors.ts';
import type { KeptWork, KeptWorktree } from '../../model/run/kept-work.ts';
import { holding, type EndedRun } from './ended-run.ts';

/** One worktree as it was found. */
export interface Found {
  record: WorktreeRecord;
  view: KeptWorktree;
  tip?: string;
  /** Where its folder is not just as its branch: the commit that is checked out, and a tree of the files. */
  loose?: { head: string; tree: string };
  /** The run's branch that it started from. */
  parent?: string;
  doubt?: KeptWork['doubt'];
}

async function lookInto(repository: Repository, record: WorktreeRecord, going: WorktreeRecord[]): Promise<Found> {
  const { branch, base, keepsBranch = false } = record;
  const tree = { dir: record.dir, env: repository.env };
  const isThere = record.state === 'open' && existsSync(join(record.dir, '.git'));
  if (isThere) await removeBorrowedConfig(repository, record);
  const [tip, status] = await Promise.all([tipOf(repository, branch), isThere ? statusOf(tree) : undefined]);
  const loose =
    status && (status.files.size > 0 || status.head !== tip)
      ? { head: status.head, tree: await treeOfFiles(tree) }
      : undefined;
  const named = (files: string[]): string[] => [...new Set(files)].map((file) => fromWorkspace(repository, file));
  const inner = [
    ...(status?.editedSubmodules ?? []),
    ...[...(status?.files.keys() ?? [])].filter((file) => file.endsWith('/')).map((folder) => folder.slice(0, -1)),
  ];
  const since = async (commit: string): Promise<string[]> =>
    named([...(await touchedFiles(repository, commit, loose?.tree ?? tip ?? commit)), ...inner]);
  const view = {
    branch,
    dir: isThere ? resolve(record.dir, repository.prefix) : undefined,
    files: await since(base),
    uncommitted: loose ? await since(tip ?? base) : [],
    inner: named(inner),
    keepsBranch,
    safeIn: tip && (await safeBranchOf(repository, record, tip, going)),
  };
  return { record, view, tip, loose };
}

/** Where the work of a worktree that started from the user's checkout lands, or why a person must say. */
async function aim(repository: Repository, record: WorktreeRecord): Promise<string | Found['doubt']> {
  const { target, base, branch } = record;
  const current = await currentBranch(repository);
  const tip = target && (await tipOf(repository, target));
  if (!target || !tip) {
    const why = target
      ? `The work started from ${target}, which is gone.`
      : 'The work started with no branch checked out.';
    return { why, branches: current ? [current] : [] };
  }
  const { orCurrent } = await destinationOf(repository, record);
  if (orCurrent)
    return {
      why: `The work started from ${target}, but ${orCurrent} is checked out now.`,
      branches: [target, orCurrent],
    };
  if (await isAncestor(repository, base, tip)) return target;
  const why = `The work on ${branch} started from commits that ${target} lacks. Only the run's own changes would land there, as one commit.`;
  return { why, branches: [target] };
}

/** A step's worktree that started from the run's branch goes where that goes, and after it. */
export async function survey(run: EndedRun): Promise<Found[]> {
  const { repository } = run;
  const records = run.records();
  const byBranch = new Map([...run.allRecords(), ...records].map((record) => [record.branch, record]));
  function lineOf(record: WorktreeRecord, seen: WorktreeRecord[] = []): WorktreeRecord[] {
    const parent = byBranch.get(record.target ?? '');
    return parent && !seen.includes(parent) ? lineOf(parent, [...seen, record]) : [...seen, record];
  }
  const all: Found[] = [];
  for (const record of records.sort((one, other) => lineOf(one).length - lineOf(other).length)) {
    const found = await holding(record, (now) => lookInto(repository, now, records));
    const line = lineOf(record);
    const aimed = await aim(repository, line.at(-1)!);
    if (typeof aimed === 'string') found.view.into = aimed;
    all.push({ ...found, parent: line[1]?.branch, doubt: typeof aimed === 'string' ? undefined : aimed });
  }
  return all;
}

export function describe({ runId, workflowId }: EndedRun, all: Found[]): KeptWork {
  const shown = hash('sha1', JSON.stringify(all.map(({ view, tip, loose }) => [view, tip, loose])));
  return {
    runId,
    workflowId,
    worktrees: all.map(({ view }) => view),
    doubt: all.find(({ doubt }) => doubt)?.doubt,
    shown,
  };
}

export function requireAsShown(work: KeptWork, shown: string | undefined): void {
  if (shown !== undefined && shown !== work.shown)
    throw new BatonError(
      'changed-since-shown',
      'The work or its branches have changed since you were asked, so nothing was done. Review it again.',
    );
}
