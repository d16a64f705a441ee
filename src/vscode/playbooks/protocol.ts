import type { TriggerState } from '../../model/workflow/triggers.ts';
import type { ShownStatus } from '../../views/labels.ts';
import type { RunPlace } from '../canvas/protocol.ts';

export type PlaybookStatus = 'active' | 'paused' | 'disabled' | 'unready' | 'restricted' | 'archived';

export interface PlaybookPlace {
  root: string;
  file: string;
  id: string;
}

export interface PlaybookCard extends PlaybookPlace {
  title: string;
  /** Its description, or else its instructions. */
  about: string;
  status: PlaybookStatus;
  /** Why it cannot run. */
  obstacles: string[];
  agent: string;
  skills: string[];
  tools: string[];
  directory?: string;
  triggerState?: TriggerState;
  /** `next` is a time in words, and only there while the trigger is on. */
  triggers: { icon: string; words: string; next?: string }[];
  /** The secret never reaches the page: `example` has dots in its place. */
  webhook?: { url: string; example: string };
  hasSetupChat: boolean;
  latest?: {
    runId: string;
    status: ShownStatus;
    words: string;
    about: string;
    hasChat: boolean;
    summary?: string;
    error?: string;
  };
}

export interface PlaybookList {
  trusted: boolean;
  folders: { root: string; name: string; cards: PlaybookCard[]; error?: string }[];
}

/** Each is the command `baton.<name>`, which takes a workflow. */
export const cardCommands = [
  'enableTriggers',
  'pause',
  'unpause',
  'copyWebhook',
  'regenerateWebhook',
  'openText',
  'changeWithDesigner',
] as const;

/** Each is a command that takes nothing. */
export const pageCommands = ['baton.addPlaybook', 'workbench.trust.manage', 'vscode.openFolder'] as const;

export interface PlaybooksHost {
  ready(): void;
  checkAgain(): void;
  pageCommand(name: (typeof pageCommands)[number]): Promise<void>;
  cardCommand(name: (typeof cardCommands)[number], place: PlaybookPlace): Promise<void>;
  run(place: PlaybookPlace, how: RunPlace): Promise<void>;
  archive(place: PlaybookPlace, archived: boolean): Promise<void>;
  openSetupChat(place: PlaybookPlace): Promise<void>;
  openRun(place: PlaybookPlace, runId: string): Promise<void>;
  showRun(place: PlaybookPlace, runId: string): Promise<void>;
  openLink(address: string): Promise<void>;
}

export interface PlaybooksPage {
  listed(list: PlaybookList): void;
}
