import { Type, type Static } from '@sinclair/typebox';
import { closed } from '../steps/fields.ts';

const { Optional } = Type;

/** What makes a worktree ready. A repository may give these once, for all its workflows. */
export const preparationFields = {
  copy: Optional(
    Type.Array(Type.String({ minLength: 1 }), {
      description: 'Ignored files to bring, as patterns of a `.gitignore`. Left out, those of `.worktreeinclude`.',
    }),
  ),
  setup: Optional(
    Type.String({
      description: 'A command that runs in a new worktree, before all else.',
      template: 'command',
      editor: 'shell',
    }),
  ),
};

export const worktreeOptionsSchema = Type.Object(
  {
    from: Optional(
      Type.String({
        minLength: 1,
        description: "What a new branch starts from. A remote's branch is fetched first. Left out, it is `HEAD`.",
        template: 'strict',
      }),
    ),
    branch: Optional(
      Type.String({
        minLength: 1,
        description: 'The branch to work on. One that exists is continued. Left out, Baton names one.',
        template: 'strict',
      }),
    ),
    ...preparationFields,
    commit: Optional(
      Type.String({
        minLength: 1,
        description: 'The message for what is left uncommitted at the end.',
        template: 'strict',
      }),
    ),
  },
  closed,
);

export const worktreeSchema = Type.Union([Type.Boolean(), worktreeOptionsSchema], {
  description: 'The run works on a branch and in a git worktree of its own.',
  expected: 'true, false, or a map with "from", "branch", "copy", "setup" or "commit"',
  editor: 'json',
});

export type WorktreeOptions = Static<typeof worktreeOptionsSchema>;
export type Preparation = Pick<WorktreeOptions, keyof typeof preparationFields>;

/** Where a run with a worktree works. */
export type RunWorktree = {
  /** The worktree's top folder. */
  top: string;
  /** The workspace's counterpart in it. */
  dir: string;
  branch: string;
  /** The commit that the run's changes count from. */
  base: string;
  /** The branch that the user was on when it was made. */
  target?: string;
  /** The run changed nothing, so the worktree is gone. */
  removed?: true;
};
