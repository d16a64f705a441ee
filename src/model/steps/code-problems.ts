import { Type, type Static } from '@sinclair/typebox';
import { messageOf } from '../errors.ts';
import { member } from '../json.ts';
import { oneOf } from './fields.ts';

const { Optional } = Type;

export const codeProblemSchema = Type.Object({
  file: Type.String({ minLength: 1, description: 'The file, from the workspace.' }),
  line: Type.Integer({ minimum: 1, description: 'The line, from 1.' }),
  column: Optional(Type.Integer({ minimum: 1, description: 'The column, from 1.' })),
  severity: oneOf(['error', 'warning', 'info'], { description: 'How grave it is.' }),
  message: Type.String({ minLength: 1, description: 'What is wrong.' }),
  code: Optional(Type.String({ description: 'The rule that it breaks.' })),
});

/** What a step found wrong in a user's file. The outputs `problems` and `findings` are lists of these. */
export type CodeProblem = Static<typeof codeProblemSchema>;

export const MOST_PROBLEMS = 1000;

/** What a try notes to say that it gives `problems`, so that a view can tell without reading its outputs. */
export const GIVES_PROBLEMS = 'givesProblems';

export const matcherNames = ['tsc', 'eslint'] as const;

/** Also in the spelling of VS Code's tasks, `$tsc`. */
export function namedMatcher(matcher: string): (typeof matcherNames)[number] | undefined {
  return matcherNames.find((name) => name === matcher.trim().toLowerCase().replace(/^\$/, ''));
}

/** Why a `problemMatcher` cannot work, if it cannot. */
export function matcherFault(matcher: string): string | undefined {
  if (namedMatcher(matcher)) return undefined;
  try {
    new RegExp(matcher);
  } catch (error) {
    return `${messageOf(error)}. Correct the pattern.`;
  }
  // The empty first branch matches at once, so the pattern itself never runs here.
  const groups = Object.keys(new RegExp(`|${matcher}`).exec('')?.groups ?? {});
  const known = codeProblemSchema.properties;
  const unknown = groups.find((name) => !member(known, name));
  if (unknown) return `A problem has no "${unknown}". Name the group one of: ${Object.keys(known).join(', ')}.`;
  if (groups.includes('file') && groups.includes('message')) return undefined;
  return `"problemMatcher" must be ${matcherNames.join(', ')}, or a regular expression with the groups (?<file>…) and (?<message>…).`;
}
