import type { Json, JsonObject } from '../json.ts';
import { sections, stepsIn, type Workflow } from '../workflow/workflow.ts';
import type { RunWorktree } from '../workflow/worktree.ts';
import type { RunStatus, StepStatus } from './events.ts';
import type { OpenQuestion, RunState, StepView } from './fold-run.ts';
import type { Hold } from './hold.ts';
import { labelOf, sectionKey, stepKey, withoutTries } from './keys.ts';
import type { ServiceState } from './service.ts';
import type { Usage } from './usage.ts';

export type Cluster = { address: string; namespace: string; queue: string };

/** A detached head has no branch, and a new repository no commit. */
export type Head = { branch?: string; commit?: string };

/** What is known of a run from its start, besides its workflow and inputs. */
export interface RunAbout {
  /** What tells it from the other runs of its workflow. It is made of masked inputs. */
  title?: string;
  /** What was checked out in the workspace when it started. */
  head?: Head;
  /** What its source saw, such as the file that was saved. */
  cause?: string;
  /** Whenever it works, it has a process of its own, which outlives the window or the command that set it going. */
  background?: boolean;
  /** Where it runs, if on Temporal. */
  cluster?: Cluster;
  /** The machine that started it on the cluster, if this workspace did not. */
  startedOn?: string;
  /** The commit that such a run was started from. */
  startedFrom?: string;
  /**
   * Its workflow's own `overlap` made it wait its turn, at first `behind` that run. `waiter` is the process that stays to
   * start it, which has the credentials that it was asked for with.
   */
  queued?: { behind: string; waiter?: string };
  /** The run whose results it reuses. */
  rerunOf?: string;
  /** The first of the runs that it goes on from, whose worktree and artifacts it has. */
  workOf?: string;
  /** Where it works, if not in the workspace. Set once the worktree is made. */
  worktree?: RunWorktree;
  /** It can change files before an approval, which should therefore offer `changes` for review. */
  reviewable?: boolean;
  /** The files are recorded around its steps, so each has a diff of its own, and the run can be undone. */
  checkpoints?: boolean;
  /** The one step that it is a trial of. */
  tried?: string;
  /** The whole run whose inputs a trial has, itself or through other trials. */
  trialOf?: string;
  /** Some of its steps were given pinned outputs, and did not run. */
  pinned?: boolean;
  /** A person stopped a loop of it, so its goal is not verified, however the run ended. Set at the stop. */
  unverified?: boolean;
  /** How many failures it went on past, if any. It grows as each step at the top ends. */
  failures?: number;
}

/** What a list of runs shows. Times are milliseconds since 1970. */
export interface RunSummary extends RunAbout, Usage {
  runId: string;
  workflowId: string;
  status: RunStatus;
  /** What started it, such as `cli`, `editor`, `file`, `schedule` or `webhook`. */
  source: string;
  startedAt: number;
  endedAt?: number;
  error?: string;
  /** What it waits for a person to answer. A run may be `running` in one branch while another asks. */
  questions: OpenQuestion[];
  /** All its work stands still for a reason other than a question. */
  held?: Hold;
  /** It has been cancelled, and has not ended yet. */
  cancelling?: true;
  /** It is unfinished, and its process is gone. Only `runs` sets it. */
  stranded?: true;
  /** The branches of the worktrees that an ended run has left. A list has it only where it asks. */
  kept?: string[];
}

/** The start of a run's id, as people read and type it. */
export function shortId(runId: string): string {
  return runId.slice(0, 8);
}

export interface RunQuery {
  workflowId?: string;
  statuses?: RunStatus[];
  /** Words, `input=value`, a date, `since:` or `until:` with a date, or the start of an id or a commit. All must match. */
  search?: string;
  /** Continues a list after this run. */
  before?: string;
  /** 50 unless given. */
  limit?: number;
  /** Adds `kept` to each run that has left worktrees. */
  kept?: boolean;
}

/** What is in a run's `run.artifacts`. A run that never used that has no `dir`. */
export interface Artifacts {
  dir?: string;
  /** `path` counts from `dir`, and `file` is absolute. */
  files: { path: string; file: string; bytes: number; modifiedAt: number }[];
  /** There are more files than these. */
  more?: true;
}

export interface LogChunk {
  text: string;
  /** The byte offsets of `text` in the log. Ask from `end` for what follows. */
  start: number;
  end: number;
  size: number;
  file: string;
}

/** A run with what it was started on. Secret inputs are masked. */
export interface RunRecord extends RunSummary {
  file?: string;
  workflow: Workflow;
  inputs: JsonObject;
}

/** A run as programs get it, from `--json` and from the agent tool. */
export interface RunReport extends Omit<RunSummary, 'error'> {
  inputs: JsonObject;
  steps: Record<
    string,
    {
      status: StepStatus;
      output: JsonObject | null;
      error: string | null;
      reason?: string;
      held?: Hold;
      failures?: number;
      service?: ServiceState;
      reused?: true;
      pinned?: true;
    }
  >;
  /** The services at any depth, by their steps' labels. */
  services?: Record<string, ServiceState>;
  result: Json;
  error: string | null;
}

export type StepReport = RunReport['steps'][string];

function stepReport(step: StepView | undefined): StepReport {
  const report: StepReport = {
    status: step?.status ?? 'pending',
    output: step?.output ?? null,
    error: step?.error ?? null,
    ...(step?.reason && { reason: step.reason }),
    ...(step?.held && { held: step.held }),
  };
  if (step?.failures) report.failures = step.failures;
  if (step?.detail?.service) report.service = step.detail.service;
  for (const why of ['reused', 'pinned'] as const) if (step?.detail?.[why]) report[why] = true;
  return report;
}

/** By their steps' labels. */
export function servicesAmong(steps: Iterable<StepView>): Record<string, ServiceState> {
  const services: [string, ServiceState][] = [];
  for (const { key, detail } of steps) if (detail?.service) services.push([labelOf(key), detail.service]);
  return Object.fromEntries(services);
}

/** `state` wins where the two differ: the record may have been read before the last batch. */
export function reportOf(record: RunRecord, state: RunState): RunReport {
  const { runId, workflowId, workflow, file, reviewable, checkpoints, held, cancelling, ...rest } = record;
  const steps: [string, StepReport][] = [];
  for (const section of sections)
    for (const { id } of stepsIn(workflow, section)) {
      const key = stepKey(sectionKey(section), id);
      const step =
        section === 'onWait'
          ? [...state.steps.values()].findLast((each) => withoutTries(each.key) === key)
          : state.steps.get(key);
      if (step || section === 'steps') steps.push([id, stepReport(step)]);
    }
  const services = servicesAmong(state.steps.values());
  return {
    runId,
    workflowId,
    ...rest,
    ...state.usage,
    ...(state.failures && { failures: state.failures }),
    ...(state.held && { held: state.held }),
    ...(state.cancelling && { cancelling: true }),
    status: state.status,
    endedAt: state.endedAt,
    error: state.error ?? null,
    questions: [...state.questions.values()],
    ...(Object.keys(services).length > 0 && { services }),
    result: state.result ?? null,
    steps: Object.fromEntries(steps),
  };
}
