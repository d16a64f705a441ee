import { Type } from '@sinclair/typebox';
import { anyJson } from './fields.ts';
import { stepRecord } from './step-record.ts';

export const merge = stepRecord(
  'merge',
  {
    label: 'Merge',
    description: 'Land branches on the current one.',
    icon: 'git-merge',
    colour: 'green',
    headline: 'branches',
    outputs: {
      merged: 'The branches that landed: `branch` and `files`.',
      conflicts: 'The branches that conflict: `branch` and `files`.',
      skipped: 'The branches that could not be tried: `branch`, `reason` and `files`.',
    },
  },
  {
    branches: anyJson({
      description: "A branch's name, a worktree step's outputs, or a list of those.",
      template: 'outputs',
    }),
    failOnConflict: Type.Optional(
      Type.Boolean({ description: 'Fail when a branch conflicts or is skipped. The rest still land.', default: true }),
    ),
  },
);
