import { skipped } from '../../git/fast-forward.ts';
import { targetOf, whyCannotMerge } from '../../git/merge-target.ts';
import { fromWorkspace, openRepository, tipOf } from '../../git/repository.ts';
import { allAs, foresee } from '../../git/squash.ts';
import type { EffectHandler } from '../context.ts';
import { destinationOf, recordOfBranch } from './destination.ts';
import { noteShown, unshownFiles } from './shown.ts';
import { someOf } from '../../model/run/landing-words.ts';

const MOST_FAULTS = 10;

export const mergeCheck: EffectHandler<'mergeCheck'> = {
  async run({ branches, into }, { host, workspace }) {
    const repository = await openRepository(workspace, host.env);
    const groups = new Map<string | undefined, Map<string, string>>();
    const bases = new Map<string, string>();
    const notes = new Set<string>();
    for (const branch of branches) {
      // A step between the approval and the merge may make the branch.
      const tip = (await tipOf(repository, branch)) ?? (await tipOf(repository, branch, 'remotes'));
      if (!tip) continue;
      const record = recordOfBranch(host, branch);
      const { branch: onto = into, orCurrent } = into ? {} : await destinationOf(repository, record);
      if (onto && !into && !orCurrent)
        notes.add(`The work lands on ${onto}, where it started. That is not checked out.`);
      if (record?.state === 'open') {
        bases.set(branch, record.base);
        const later = await unshownFiles(repository, record, tip);
        if (later) notes.add(`${branch} has changed since its step ended, in ${later}. That lands too.`);
        noteShown(record, { tip, inApproval: true });
      }
      groups.set(onto, (groups.get(onto) ?? new Map<string, string>()).set(branch, tip));
    }
    const faults: string[] = [];
    let total = 0;
    for (const [onto, tips] of groups) {
      const target = await targetOf(repository, onto);
      const reason = await whyCannotMerge(target);
      total += tips.size;
      for (const [branch, landing] of reason ? allAs(tips, skipped(reason)) : await foresee(target, tips, bases)) {
        const files = someOf(landing.files.map((file) => fromWorkspace(repository, file)));
        if (landing.status === 'conflicts') faults.push(`- ${branch} conflicts in ${files}.`);
        if (landing.status === 'skipped') faults.push(`- ${branch}: ${landing.reason}${files && ` (${files})`}`);
      }
    }
    if (faults.length > 0) {
      const rest = total - faults.length;
      const count = total === 1 ? 'the branch' : `${faults.length} of ${total} branches`;
      const others = rest > 0 ? ` The other ${rest > 1 ? `${rest} ` : ''}will, if you approve.` : '';
      const listed = [...faults.slice(0, MOST_FAULTS), ...(faults.length > MOST_FAULTS ? ['- …'] : [])];
      notes.add([`Warning: as things stand, ${count} will not land.${others}`, ...listed].join('\n'));
    }
    return { warning: [...notes].join('\n\n') };
  },
};
