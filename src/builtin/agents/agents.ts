import { parse } from 'yaml';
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
  const [, head, prompt] = /^---\r?\n(.*?)\n---(.*)$/s.exec(text)!;
  return { ...(parse(head!) as Omit<DefaultAgent, 'prompt'>), prompt: prompt!.trim() };
}

export const builtInAgents = (): Record<string, DefaultAgent> =>
  Object.fromEntries(Object.entries(FILES).map(([name, text]) => [name, agentOf(text)]));
