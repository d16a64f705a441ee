/** The options of `agent()` and `spawnSession()`, each with its `typeof`. */
export const AGENT_OPTIONS: Record<string, string> = {
  ...{ label: 'string', phase: 'string', model: 'string', effort: 'string', agent: 'string', agentType: 'string' },
  ...{ isolation: 'string', schema: 'object', write: 'boolean', worktree: 'boolean' },
};

/** The calls that take options: in which argument, and under what names. */
export const OPTIONS_OF_CALLS: Record<string, { at: number; names: string[] }> = {
  agent: { at: 1, names: Object.keys(AGENT_OPTIONS) },
  spawnSession: { at: 0, names: ['prompt', ...Object.keys(AGENT_OPTIONS)] },
};
