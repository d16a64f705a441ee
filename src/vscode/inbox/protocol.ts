import type { Answer } from '../../model/run/events.ts';
import type { OpenQuestion } from '../../model/run/fold-run.ts';
import type { ServiceState } from '../../model/run/service.ts';
import type { SinceAsked } from '../../model/run/since-asked.ts';

interface Target {
  root: string;
  runId: string;
  /** The question's key. */
  step: string;
}

export interface InboxItem {
  id: string;
  root: string;
  runId: string;
  workflowId: string;
  question: OpenQuestion;
  /** When it was asked and, in a window of several folders, where. */
  about: string;
  reviewable: boolean;
  /** Those of its run, on an approval. */
  services?: Record<string, ServiceState>;
}

export interface InboxList {
  /** Oldest first. */
  items: InboxItem[];
  /** One for each folder whose runs could not be read. */
  errors: string[];
}

export interface InboxHost {
  ready(): Promise<void>;
  /** Rejects with the reason where the answer is refused. */
  answer(target: Target, answer: Answer): Promise<void>;
  /** Undefined while the view is hidden. */
  sinceAsked(target: Target): Promise<SinceAsked | undefined>;
  openLink(address: string): Promise<void>;
  showRun(target: Target): Promise<void>;
  review(target: Target): Promise<void>;
}

export interface InboxPage {
  listed(list: InboxList): void;
  /** Gives an item the focus: the first, unless one is named. */
  reveal(wanted: { id?: string }): void;
}
