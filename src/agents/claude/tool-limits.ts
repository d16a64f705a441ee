import { asText, isObject, type Json, type JsonObject } from '../../model/json.ts';
import type { ToolLimits, ToolUse } from '../backend.ts';

/** Claude Code's names, in lower case. OpenCode has one permission for all ways of changing a file. */
const TOOLS = new Map(
  Object.entries({
    ...{ read: 'read', grep: 'grep', glob: 'glob', ls: 'list', lsp: 'lsp', bash: 'shell' },
    ...{ edit: 'edit', multiedit: 'edit', write: 'edit', webfetch: 'webfetch', websearch: 'websearch' },
    ...{ todowrite: 'todowrite', skill: 'skill', askuserquestion: 'question' },
  }),
);
const EVERY_TOOL = /^(\*|all( tools)?|inherit)$/i;
/** A name, and what it is narrowed to: `Read`, or `Bash(git diff:*)`. */
const ENTRY = /[\w*][\w*.-]*(?: ?\((?:[^()]|\([^()]*\))*\))?/g;

/** Text may be separated by commas or by spaces. */
function entriesIn(value: Json | undefined): string[] {
  if (Array.isArray(value)) return value.flatMap(entriesIn);
  return asText(value ?? '').match(ENTRY) ?? [];
}

/** `git diff:*` stands for the command with any arguments, or none. */
function commandsOf(specifier: string): string[] {
  const prefix = /^(.*?)[: ]\*$/.exec(specifier)?.[1];
  return prefix === undefined ? [specifier] : [prefix, `${prefix} *`];
}

/** Empty for a tool that no back end has, and undefined for one that cannot be narrowed as the entry asks. */
function usesOf(entry: string): ToolUse[] | undefined {
  const [, name = '', specifier = '*'] = /^([^ (]*) ?(?:\((.*)\))?$/s.exec(entry)!;
  const [, server, ofServer = '*'] = /^mcp__(.+?)(?:__(.+))?$/.exec(name) ?? [];
  const mcp = server && `${server}_${ofServer}`.replace(/[^\w*-]/g, '_');
  const tool = name === '*' ? name : (mcp ?? TOOLS.get(name.toLowerCase()));
  if (tool === undefined) return [];
  if (tool === 'shell') return commandsOf(specifier.trim()).map((pattern) => ({ tool, pattern }));
  return /^\*+$/.test(specifier) ? [{ tool, pattern: '*' }] : undefined;
}

export interface ReadLimits {
  tools?: ToolLimits;
  /** The entries that were allowed, and that the agent does not get. */
  lacking: string[];
  /** The entries that were denied, and that cannot be kept from it. */
  unenforceable: string[];
}

/** What an agent's front matter allows and denies. Where a list cannot be followed exactly, the agent gets less. */
export function toolLimitsOf(fields: JsonObject): ReadLimits {
  const listed = fields.tools ?? fields.allowedTools ?? fields['allowed-tools'] ?? '*';
  // As a map, it is in OpenCode's own form, where only what is off counts.
  const off = isObject(listed) ? Object.keys(listed).filter((name) => !listed[name]) : [];
  const allowsAll = isObject(listed) || [listed].flat().some((entry) => EVERY_TOOL.test(asText(entry).trim()));
  const allowed = allowsAll ? undefined : entriesIn(listed);
  const denied = entriesIn([off, fields.disallowedTools ?? fields['disallowed-tools'] ?? []]);
  const uses = (entries: string[]): ToolUse[] => entries.flatMap((entry) => usesOf(entry) ?? []);
  return {
    tools: allowed || denied.length > 0 ? { allowed: allowed && uses(allowed), denied: uses(denied) } : undefined,
    lacking: (allowed ?? []).filter((entry) => !usesOf(entry)?.length),
    unenforceable: denied.filter((entry) => !usesOf(entry)),
  };
}
