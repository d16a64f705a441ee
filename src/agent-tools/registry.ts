import { createTool, previewTool } from './draft-tools.ts';
import { referenceTool } from './reference-tool.ts';
import { capabilitiesTool, runWorkflowTool } from './script-tools.ts';
import type { AgentTool, SlashCommand } from './tool.ts';
import { workflowCommand } from './workflow-command.ts';
import { workflowTool } from './workflow-tool.ts';

/** OpenCode's own process loads these lists for their names and schemas, so no record may import the database. */
export const agentTools: readonly AgentTool[] = [
  workflowTool,
  runWorkflowTool,
  capabilitiesTool,
  referenceTool,
  previewTool,
  createTool,
];

export const slashCommands: readonly SlashCommand[] = [workflowCommand];
