import { create } from 'zustand';
import type { RunStatus } from '../../src/model/run/events.ts';
import type { OpenQuestion, StepView } from '../../src/model/run/fold-run.ts';
import type { Hold } from '../../src/model/run/hold.ts';
import type { Key } from '../../src/model/run/keys.ts';
import type { ServiceState } from '../../src/model/run/service.ts';
import type { RunSummary } from '../../src/model/run/summary.ts';
import type { Usage } from '../../src/model/run/usage.ts';
import type { LeftByRun, RunFacts } from '../../src/vscode/canvas/protocol.ts';
import type { Cases } from './taken.ts';

interface FollowedRun {
  /** The workflow's recent runs, newest first. */
  runs: RunSummary[];
  runId?: string;
  /** The person asked for this run. */
  isChosen?: boolean;
  /** A newer run that was not shown, so as to leave the person where they are. */
  offered?: string;
  status?: RunStatus;
  error?: string;
  failures?: number;
  facts?: RunFacts;
  left?: LeftByRun;
  held?: Hold;
  cancelling?: true;
  /** The first of the steps that are held. */
  heldStep?: StepView;
  questions: OpenQuestion[];
  /** By their steps' labels. */
  services: Record<string, ServiceState>;
  /** The step that each box shows. It changes in place; its values are replaced. */
  shown: Map<string, StepView>;
  /** It changes as `shown` does. */
  cases: Cases;
  usage?: Usage;
  /** What each box has used, over all its items and the steps inside it. It changes as `shown` does. */
  spent: Map<string, Usage>;
  /** The step that was asked for, which may be in an item or have no box of its own. */
  chosenKey?: Key;
}

export const useRun = create<FollowedRun>(() => ({
  runs: [],
  questions: [],
  services: {},
  shown: new Map(),
  cases: new Map(),
  spent: new Map(),
}));

export function useStepView(boxId: string): StepView | undefined {
  return useRun((run) => run.shown.get(boxId));
}
