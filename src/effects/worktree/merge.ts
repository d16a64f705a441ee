import { skipped, type Landing } from '../../git/fast-forward.ts';
import { targetOf } from '../../git/merge-target.ts';
import { fromWorkspace, openRepository, tipOf } from '../../git/repository.ts';
import { branchesIn } from '../../model/steps/merge.ts';
import { EffectFailure, type EffectHandler } from '../context.ts';
import { commitBeforeBranching } from '../run-worktree/commit.ts';
import { destinationChooser, recordOfBranch } from './destination.ts';
import { landTogether, withMergeLock } from './land-branches.ts';
import { lineOf, whatLanded, type LandingItem } from '../../model/run/landing-words.ts';
import { folderOf } from './records.ts';
import { agreedTip } from './shown.ts';

const UNDECIDED = 'Nobody chose the branch to land on. Answer when asked, or name it in "into".';
const UNSHOWN = 'It has changed since it was shown. Answer when asked, or land it with "baton land".';

export const merge: EffectHandler<'merge'> = {
  async run({ branches, failOnConflict = true, squash, into: named }, context) {
    const { host, signal } = context;
    const output: Record<Landing['status'], LandingItem[]> = { merged: [], conflicts: [], skipped: [] };
    const names = [...new Set(branchesIn(branches))];
    if (names.length === 0) return output;
    const [message, into] = [squash?.trim(), named?.trim()];
    if (message === '') throw new EffectFailure('"squash" is empty. Give the commit a message.');
    const repository = await openRepository(context.workspace, host.env);
    if (into !== undefined && !(await tipOf(repository, into)))
      throw new EffectFailure(`There is no branch "${into}" to merge into. Make it first, or correct "into".`);
    if (context.worktree) await commitBeforeBranching(context);
    const log = context.openLog();
    const faults: string[] = [];

    const shown = new Map<string, string>();
    const request = { folderOf: (branch: string) => folderOf(host, branch), squash: message, shown, signal };

    function report(branch: string, { status, ...rest }: Landing, elsewhere?: string): void {
      const files = rest.files.map((file) => fromWorkspace(repository, file));
      const item = { branch, ...rest, files, ...(elsewhere && { into: elsewhere }) };
      output[status].push(item);
      log(`${lineOf(status, item)}\n`);
      if (status !== 'merged') faults.push(lineOf(status, item));
    }

    // A person is asked before the lock is taken, so that no other run waits for the answer.
    const choose = destinationChooser(repository, context);
    const groups = new Map<string | undefined, string[]>();
    for (const name of names) {
      const onto = into ?? (await choose(name));
      const tip = onto === null ? undefined : await agreedTip(repository, recordOfBranch(host, name), context);
      if (tip) shown.set(name, tip);
      if (onto === null || tip === null) report(name, skipped(onto === null ? UNDECIDED : UNSHOWN));
      else groups.set(onto, [...(groups.get(onto) ?? []), name]);
    }

    async function landAll(): Promise<void> {
      for (const [onto, all] of groups) {
        const target = await targetOf(repository, onto);
        const elsewhere = target.isRefOnly || target.dir !== repository.dir ? onto : undefined;
        for (const group of message ? [all] : all.map((name) => [name])) {
          signal.throwIfAborted();
          const landings = await landTogether(target, group, request);
          for (const branch of group) report(branch, landings.get(branch)!, elsewhere);
        }
      }
    }
    await withMergeLock(repository, landAll, signal);
    if (faults.length > 0 && failOnConflict)
      throw new EffectFailure([...faults, ...whatLanded(output.merged, names.length)].join('\n'), output);
    return output;
  },
};
