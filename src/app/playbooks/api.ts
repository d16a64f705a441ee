import type { Problem } from '../../model/errors.ts';
import type { Path } from '../../model/json.ts';
import type { RunSummary } from '../../model/run/summary.ts';
import type { SessionCommand } from '../../model/steps/agent-catalog.ts';
import type { Playbook } from '../../model/workflow/playbook-prompt.ts';
import type { TriggerView } from '../../model/workflow/triggers.ts';

/** Something that a run needs and this machine does not have. `path` leads to where the file names it. */
export interface MissingRequirement {
  code: string;
  message: string;
  path: Path;
}

export interface PlaybookView extends Playbook {
  id: string;
  file: string;
  description?: string;
  /** The first that holds, in this order. `disabled` means that its triggers wait for `enable`. */
  status: 'archived' | 'invalid' | 'running' | 'disabled' | 'paused' | 'active';
  /** Whether its triggers fire, whatever the status. Absent where it has none. */
  triggerState?: 'disabled' | 'paused' | 'armed';
  triggers: TriggerView[];
  problems: Problem[];
  /** `summary` is the agent's last answer. `sessionCommand(runId, PLAYBOOK_STEP)` opens the chat, if it `hasChat`. */
  latestRun?: RunSummary & { summary?: string; hasChat: boolean };
  hasSetupChat: boolean;
}

export interface DraftRequest {
  /** The whole file. */
  text: string;
  /** The id of the workflow that it changes. */
  replaces?: string;
}

/** A file that an agent has previewed, and that nobody has yet saved or refused. */
export interface Draft {
  /** Names it to the methods here. It does not give away the token. */
  id: string;
  workflowId: string;
  /** Where it would be saved. */
  file: string;
  text: string;
  /** The text that it would replace. Absent for a new file. */
  before?: string;
  /** What saving it enables, in words. */
  triggers: string[];
  expiresAt: number;
}

/** The part of `App` for playbooks, and for the drafts of any workflow. A change of drafts is told as `drafts`. */
export interface PlaybookMethods {
  /** Archived ones too, so that they can be brought back. It starts no OpenCode. */
  playbooks(): Promise<PlaybookView[]>;
  /** What would stop a valid workflow's run from starting. It may start OpenCode. */
  readiness(workflow: string): Promise<MissingRequirement[]>;
  /** An archived workflow is left out of `workflows`, does not run, and keeps its history for good. */
  archive(workflowId: string, archived: boolean): Promise<void>;

  /** Rejects with the problems, by line, unless the draft is valid and ready to run. */
  previewDraft(request: DraftRequest): Promise<{ token: string; draft: Draft; warnings: string[] }>;
  /** Those that have not expired, oldest first. */
  drafts(): Promise<Draft[]>;
  /** Rejects for a token that is used, expired or unknown. */
  draftOf(token: string): Promise<Draft>;
  /** Writes the file and enables its triggers, so only a person's yes may lead here. It works once. */
  saveDraft(id: string, options?: { sessionId?: string }): Promise<void>;
  discardDraft(id: string): Promise<void>;

  /** The command that opens a new chat with the designer. `about` is the id of a workflow to change. */
  designerCommand(options?: { about?: string }): Promise<SessionCommand>;
  /** The command that opens again the chat in which a workflow was last saved. */
  setupChatCommand(workflowId: string): Promise<SessionCommand>;
}
