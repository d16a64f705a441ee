import type { AgentTool, SlashCommand } from './tool.ts';
import { createTool, previewTool } from './tools/drafts.ts';
import { referenceTool } from './tools/reference.ts';
import { capabilitiesTool, runWorkflowTool } from './tools/scripts.ts';
import { workflowCommand } from './tools/workflow-command.ts';
import { workflowTool } from './tools/workflow.ts';

/**
 * OpenCode's own process loads these lists for their names and schemas, so no tool or command may import the database.
 */
export const agentTools: readonly AgentTool[] = [
  workflowTool,
  runWorkflowTool,
  capabilitiesTool,
  referenceTool,
  previewTool,
  createTool,
];

export const slashCommands: readonly SlashCommand[] = [workflowCommand];
