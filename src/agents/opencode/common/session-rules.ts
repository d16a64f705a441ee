import { READING_TOOLS } from '../../../model/workflow/equipment.ts';
import type { SessionRequest, ToolUse } from '../../backend.ts';
import { matches, type Rule } from './mcp-setup.ts';

const DENY_ALL: Rule = { name: '*', resource: '*', effect: 'deny' };

const whole = (...tools: string[]): ToolUse[] => tools.map((tool) => ({ tool, pattern: '*' }));
const READING = whole(...READING_TOOLS, 'external_directory');
/** These guard the use of other tools, and are no tools themselves. */
const GUARDS = whole('external_directory', 'doom_loop');
/** A subagent would not have the limits of its parent. With no `execute`, OpenCode 2 checks MCP tools one by one. */
const WAYS_AROUND = whole('subagent', 'execute');

/** What a rule says of one tool, within `patterns`. Where it overlaps them only in part, it may forbid but not allow. */
function within(rule: Rule, name: string, patterns: string[]): Rule[] {
  if (patterns.some((pattern) => matches(pattern, rule.resource))) return [{ ...rule, name }];
  const covered = patterns.filter((pattern) => matches(rule.resource, pattern));
  return [
    ...(rule.effect === 'allow' ? [] : [{ ...rule, name, effect: 'deny' as const }]),
    ...covered.map((resource) => ({ ...rule, name, resource })),
  ];
}

/** Denies all but `uses`. The rules on those are repeated, since a plain "allow" would overrule the agent's denials. */
function narrowed(rules: readonly Rule[], uses: ToolUse[]): Rule[] {
  const tools = [...new Set(uses.map(({ tool }) => tool))];
  const kept = rules.flatMap((rule) =>
    tools.flatMap((tool) => {
      const name = matches(rule.name, tool) ? tool : matches(tool, rule.name) && rule.name;
      const patterns = uses.filter((use) => use.tool === tool).map(({ pattern }) => pattern);
      return name ? within(rule, name, patterns) : [];
    }),
  );
  // Denials before the first other rule add nothing, but would have OpenCode offer their tool to the model.
  const first = kept.findIndex(({ effect }) => effect !== 'deny');
  return [DENY_ALL, ...(first < 0 ? [] : kept.slice(first))];
}

/**
 * The rules of a session, which follow its agent's `own` and never allow more than those. The last that matches decides.
 * `names` has this version's name for each tool that it calls otherwise.
 */
export function sessionRules(
  own: readonly Rule[],
  { readOnly, tools, skills = [] }: Pick<SessionRequest, 'readOnly' | 'tools' | 'skills'>,
  names: ReadonlyMap<string, string> = new Map(),
): Rule[] {
  const loading = skills.map((pattern) => ({ tool: 'skill', pattern }));
  const reading = readOnly ? narrowed(own, [...READING, ...loading]) : undefined;
  if (!tools) return reading ?? [];
  const named = (uses: ToolUse[]): ToolUse[] => uses.map((use) => ({ ...use, tool: names.get(use.tool) ?? use.tool }));
  const allowed = tools.allowed ? narrowed(reading ?? own, named([...tools.allowed, ...GUARDS])) : (reading ?? []);
  const denied = named([...tools.denied, ...WAYS_AROUND]);
  return [...allowed, ...denied.map(({ tool, pattern }): Rule => ({ name: tool, resource: pattern, effect: 'deny' }))];
}
