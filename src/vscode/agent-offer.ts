import * as vscode from 'vscode';
import type { AgentOffer } from '../model/steps/agent-catalog.ts';
import type { Workspace } from './engine/workspaces.ts';

/**
 * Starts OpenCode, so call it only when the person is editing a field that needs it. Without an offer, that field is
 * free text.
 */
export async function offerIn({ app }: Workspace): Promise<AgentOffer | undefined> {
  return vscode.workspace.isTrusted ? app.agentOffer().catch(() => undefined) : undefined;
}
