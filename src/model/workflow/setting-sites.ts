import { member } from '../json.ts';
import { sitesAmong, type TemplateSite } from '../templates/references.ts';
import { defaultsSchema } from './defaults.ts';
import { titleSchema } from './workflow.ts';
import { worktreeOptionsSchema } from './worktree.ts';

const settings = { defaults: defaultsSchema, worktree: worktreeOptionsSchema };

/** The templates of a workflow that stand in no step, with their paths from its top. It may be half written. */
export function settingSites(workflow: unknown): TemplateSite[] {
  const within = Object.entries(settings).flatMap(([name, { properties }]) =>
    sitesAmong(member(workflow, name), properties).map((site) => ({ ...site, path: [name, ...site.path] })),
  );
  return [...sitesAmong(workflow, { title: titleSchema }), ...within];
}
