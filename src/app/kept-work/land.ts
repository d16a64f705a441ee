import { landTogether, withMergeLock } from '../../effects/worktree/land-branches.ts';
import { commitAll } from '../../git/commit.ts';
import { skipped, type Landing } from '../../git/fast-forward.ts';
import { targetOf } from '../../git/merge-target.ts';
import { fromWorkspace, tipOf } from '../../git/repository.ts';
import { BatonError } from '../../model/errors.ts';
import type { KeptWork, Landed, LandRequest } from '../../model/run/kept-work.ts';
import { shortId } from '../../model/run/summary.ts';
import { quoted } from '../../system/shell-word.ts';
import { holdingLine } from '../../views/kept-work.ts';
import { holding, nothingKept, type EndedRun } from './ended-run.ts';
import { describe, requireAsShown, survey, type Found } from './survey.ts';

/** All that a person has to decide is refused before anything is done. */
async function requireDecisions(
  run: EndedRun,
  { worktrees, doubt }: KeptWork,
  { into, commit }: LandRequest,
): Promise<void> {
  const id = shortId(run.runId);
  if (worktrees.length === 0) throw nothingKept(run);
  if (into !== undefined && !(await tipOf(run.repository, into)))
    throw new BatonError('bad-usage', `There is no branch "${into}" to land on. Make it first, or name another.`);
  if (worktrees.some(({ branch }) => branch === into))
    throw new BatonError('bad-usage', `${into} is the run's own branch. Name the branch that its work is to land on.`);
  if (doubt && into === undefined) {
    const ways = (doubt.branches.length > 0 ? doubt.branches.map(quoted) : ['<branch>']).map(
      (branch) => `  baton land ${id} --into ${branch}`,
    );
    throw new BatonError('needs-branch', [`${doubt.why} Say where it is to land:`, ...ways].join('\n'));
  }
  const loose = worktrees.filter(({ uncommitted }) => uncommitted.length > 0).map((each) => `  ${holdingLine(each)}`);
  if (loose.length > 0 && !commit) {
    const advice = `See it with "baton diff ${id}". To land that too, add --commit.`;
    throw new BatonError(
      'uncommitted-work',
      ['Some of the work is not committed, so nothing was merged:', ...loose, advice].join('\n'),
    );
  }
}

async function landFound({ repository, runId }: EndedRun, found: Found, onto: string): Promise<Landing> {
  const { branch, dir, base, message } = found.record;
  const { signal } = new AbortController();
  let { tip } = found;
  try {
    if (found.loose)
      tip = await holding(found.record, async () => {
        await commitAll({ dir, env: repository.env }, branch, `Baton-Run: ${runId}\n`, signal, { base, message });
        return tipOf(repository, branch);
      });
  } catch (error) {
    if (!(error instanceof BatonError)) throw error;
    return skipped(`${error.message}\nMend that in ${dir}.`);
  }
  const request = { folderOf: () => dir, shown: new Map([[branch, tip ?? '']]), signal };
  return (await landTogether(await targetOf(repository, onto), [branch], request)).get(branch)!;
}

export function landRun(run: EndedRun, request: LandRequest): Promise<Landed> {
  const { repository, runId } = run;
  return withMergeLock(repository, async () => {
    const all = await survey(run);
    const work = describe(run, all);
    if (all.length > 0) requireAsShown(work, request.shown);
    await requireDecisions(run, work, request);
    const landed: Landed = { runId, merged: [], conflicts: [], skipped: [] };
    const left = new Set<string | undefined>();
    for (const found of all) {
      const { branch, into: meant } = found.view;
      const into = request.into ?? meant!;
      const { status, ...rest } = left.has(found.parent)
        ? skipped(`It builds on ${found.parent}, which did not land.`)
        : await landFound(run, found, into);
      if (status !== 'merged') left.add(branch);
      landed[status].push({ branch, ...rest, files: rest.files.map((file) => fromWorkspace(repository, file)), into });
    }
    return landed;
  });
}
