import { basename } from 'node:path';
import { BatonError } from '../../model/errors.ts';
import { asText } from '../../model/json.ts';
import type { ToolLimits } from '../backend.ts';
import type { AgentFile } from './agent-files.ts';
import { toolLimitsOf } from './tool-limits.ts';

/** An agent of Claude Code, as what it adds to a back end's default agent and takes from it. */
export interface Profile {
  system?: string;
  model?: string;
  effort?: string;
  readOnly?: boolean;
  worktree?: boolean;
  tools?: ToolLimits;
  /** The most responses that the model may give to one prompt. */
  maxTurns?: number;
  /** What of its file has no effect here, for the log. */
  notes?: string[];
}

/** The agents that come with Claude Code, and that scripts name without defining them. */
export const STOCK_PROFILES: ReadonlyMap<string, Profile> = new Map([
  ['general-purpose', {}],
  [
    'Explore',
    {
      readOnly: true,
      system:
        'You explore a codebase to answer a question. Search widely, read what bears on it, and report what you found ' +
        'with the paths and lines. You cannot change anything.',
    },
  ],
  [
    'Plan',
    {
      readOnly: true,
      system:
        'You plan a change to a codebase. Read the code that it touches, then give the steps in order, the files that ' +
        'each changes, and the risks. You cannot change anything.',
    },
  ],
]);

const WITHOUT_EFFECT = ['hooks', 'skills', 'mcpServers', 'memory'];

/** By its `name`, or else by the name of its file. */
export function findAgentFile(files: AgentFile[], name: string): AgentFile | undefined {
  return files.find((each) => each.name === name) ?? files.find(({ file }) => basename(file, '.md') === name);
}

/** Refuses an agent with a limit that cannot be kept. `readOnly` says that the call keeps it to reading anyway. */
export function profileOf({ file, name, fields, body }: AgentFile, readOnly: boolean): Profile {
  const refuse = (why: string): BatonError => new BatonError('bad-agent', `The agent "${name}" in ${file} ${why}`);
  const text = (key: string): string | undefined => asText(fields[key] ?? '').trim() || undefined;
  if (body === undefined) throw refuse('has front matter with no end. Close it with a line of "---".');

  const { tools, lacking, unenforceable } = toolLimitsOf(fields);
  if (unenforceable.length > 0)
    throw refuse(`disallows ${unenforceable.join(', ')}, but only Bash can be narrowed here. Disallow the whole tool.`);
  const plans = text('permissionMode') === 'plan';
  const guarded = text('hooks')?.includes('PreToolUse');
  if (guarded && !readOnly && !plans)
    throw refuse('is guarded by a PreToolUse hook, which Baton cannot run. Say what it may do in "tools" instead.');
  const maxTurns = text('maxTurns');
  if (maxTurns !== undefined && !/^[1-9]\d*$/.test(maxTurns))
    throw refuse('needs a whole number from 1 as "maxTurns".');

  const unused = WITHOUT_EFFECT.filter(text);
  return {
    system: body || undefined,
    model: text('model'),
    effort: text('effort'),
    readOnly: plans,
    worktree: text('isolation') === 'worktree',
    tools,
    maxTurns: maxTurns === undefined ? undefined : Number(maxTurns),
    notes: [
      lacking.length > 0 && `The agent "${name}" does not get these tools here: ${lacking.join(', ')}.`,
      unused.length > 0 && `These settings of the agent "${name}" have no effect here: ${unused.join(', ')}.`,
    ].filter((note) => note !== false),
  };
}
