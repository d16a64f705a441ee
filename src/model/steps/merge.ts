import { Type } from '@sinclair/typebox';
import { isNumber } from '../exact-number.ts';
import { asText, isObject } from '../json.ts';
import { anyJson } from './fields.ts';
import { always, never, none, stepRecord } from './record.ts';

export const merge = stepRecord(
  'merge',
  {
    label: 'Merge',
    description: 'Land branches on the one that they started from.',
    icon: 'git-merge',
    colour: 'green',
    headline: 'branches',
    outputs: {
      merged: 'The branches that landed: `branch`, `files`, and `into` where that is not the current one.',
      conflicts: 'The branches that conflict: `branch` and `files`.',
      skipped: 'The branches that could not be tried: `branch`, `reason` and `files`.',
    },
  },
  {
    branches: anyJson({
      description: "A branch's name, a worktree step's outputs, or a list of those.",
      template: 'outputs',
    }),
    into: Type.Optional(
      Type.String({
        minLength: 1,
        description:
          'The branch to land on. By default it is the one that a worktree started from, or else the current one.',
        template: 'strict',
      }),
    ),
    failOnConflict: Type.Optional(
      Type.Boolean({ description: 'Fail when a branch conflicts or is skipped. The rest still land.', default: true }),
    ),
    squash: Type.Optional(
      Type.String({
        description: 'A commit message. With one, all the branches that merge cleanly land as a single commit.',
        template: 'text',
        // A bare `false` would be taken for the text.
        pattern: '^(?!([Tt]rue|TRUE|[Ff]alse|FALSE)$)',
        expected: 'a commit message, or be left out',
      }),
    ),
  },
  {
    kind: 'effect',
    writes: always,
    safeToRepeat: always,
    asksPerson: never,
    needs: () => ['git'],
    calls: none,
    quietOutputs: () => ({ merged: [], conflicts: [], skipped: [] }),
    body: null,
    failuresIn: ({ conflicts, skipped }) => [conflicts, skipped].filter(Array.isArray).flat().length,
  },
);

/** Only a worktree step's outputs count inside another object: an answer or a response may have a `branch` too. */
export function branchesIn(value: unknown): string[] {
  if (typeof value === 'string' || isNumber(value)) return [asText(value).trim()].filter(Boolean);
  if (Array.isArray(value)) return value.flatMap(branchesIn);
  if (!isObject(value) || value.changed === false) return [];
  if (typeof value.branch === 'string') return branchesIn(value.branch);
  if (Array.isArray(value.results)) return branchesIn(value.results);
  return Object.values(value).flatMap((inner) => (isObject(inner) && 'worktreeDir' in inner ? branchesIn(inner) : []));
}
