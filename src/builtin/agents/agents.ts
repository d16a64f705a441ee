import { splitFrontMatter } from '../../agents/claude/front-matter.ts';
import type { DefaultAgent } from '../../model/steps/agent-catalog.ts';
import { ORCHESTRATOR, VERIFIER } from '../../model/steps/loop.ts';
import verifier from './goal-verifier.md?raw';
import orchestrator from './loop-orchestrator.md?raw';
import designer from './workflow-designer.md?raw';

export const DESIGNER = 'workflow-designer';

/** Each is written as a file in `.opencode/agents` would be, so that a user can start from a copy. */
const FILES: Record<string, string> = {
  [ORCHESTRATOR]: orchestrator,
  [VERIFIER]: verifier,
  [DESIGNER]: designer,
};

function agentOf(text: string): DefaultAgent {
  const { fields, body } = splitFrontMatter(text);
  return { ...(fields as unknown as DefaultAgent), prompt: body! };
}

export const builtInAgents = (): Record<string, DefaultAgent> =>
  Object.fromEntries(Object.entries(FILES).map(([name, text]) => [name, agentOf(text)]));
