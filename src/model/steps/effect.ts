import type { Json, JsonObject } from '../json.ts';
import type { Waiting } from '../run/events.ts';
import type { Key } from '../run/keys.ts';
import type { Budget } from '../run/usage.ts';
import type { RunWorktree } from '../workflow/worktree.ts';
import type { flowFields } from './record.ts';
import type { StepSource, StepType, TypeOfKind } from './registry.ts';
import type { ScriptTurn } from './script-turn.ts';

/** A rendered command or URL: the author's text, and values that must stay data unless they are `raw`. */
export type Piece = string | { value: Json; raw?: true };

type Fields<Type extends StepType, Replaced = unknown> = Omit<
  StepSource<Type>,
  keyof typeof flowFields | 'id' | 'description' | keyof Replaced
> &
  Replaced;

/** The requests that are more than a step's own fields, and those of the effects that no step stands for. */
interface SpecialRequests {
  /** `errexit` is the shell's option of that name, `set -e`. */
  shell: Fields<'shell', { command: Piece[]; failOnError?: boolean }> & { errexit?: boolean };
  /** A shell step with `background`. `key` is the try that first started it, and `alarm` the signal that says it is gone. */
  service: Omit<SpecialRequests['shell'], 'type'> & { type: 'service'; service: { key: Key; alarm: Key } };
  /** Gives the `endings` of those of these services that are gone. */
  services: { type: 'services'; keys: Key[]; stops: boolean };
  http: Fields<'http', { url: Piece[]; failOnError?: boolean; body?: { pieces: Piece[] } | { value: Json } }>;
  /**
   * `lenient` is for scripts, which may be written for another tool: a model's name may be short, an agent may be one of
   * Claude Code's, and an effort that the model lacks is passed over. With `anyModel`, so is a model that the user lacks.
   */
  agent: Omit<Fields<'agent', { prompt: string }>, 'promptFile' | 'tools'> & {
    lenient?: boolean;
    anyModel?: boolean;
    directory?: string;
  };
  /** `steps` holds the steps that the script waits for, less those that it plainly does not read. */
  eval: Fields<'eval'> & { inputs: JsonObject; steps: JsonObject; previous?: JsonObject };
  /** Records the workspace's files under a name, or takes over the record of that name from another run. */
  baseline: { type: 'baseline'; name: string; inheritFrom?: string };
  /** Compares the workspace's files with a baseline. */
  changes: { type: 'changes'; since: string };
  /** With no tool it lists the server's tools, and with no server the servers. */
  mcp: Partial<Fields<'mcp'>> & { type: 'mcp' };
  turn: ScriptTurn;
  /** `name` tells apart the worktrees of one run. A rerun has the `workOf` of the run that it goes on from. */
  openWorktree: {
    type: 'openWorktree';
    name: string;
    workflowId: string;
    workOf: string;
    rerunOf?: string;
    from?: string;
    branch?: string;
    copy?: string[];
    message?: string;
  };
  closeWorktree: { type: 'closeWorktree'; top: string; commits: boolean; message?: string };
  /** Tries a merge without landing it. Its `warning` says what would not land. */
  mergeCheck: { type: 'mergeCheck'; branches: string[]; into?: string };
  folders: { type: 'folders'; workOf: string };
  /** Gives a `Wait`. Only the host can mask the message, and knows the editor that the link is for. */
  describeWait: { type: 'describeWait'; waiting: Waiting };
  /** Finds or checks a workflow that is to run inside this run. */
  load: { type: 'load'; source: { id: string; scripted?: boolean } | { definition: Json } };
}

/** What each effect is asked to do, with its templates filled in. */
export type EffectRequests = SpecialRequests & {
  [Type in Exclude<TypeOfKind<'effect'>, keyof SpecialRequests>]: Fields<Type>;
};

export type EffectType = keyof EffectRequests;

/** `continues` says that it has the work of the earlier run, and `isNew` that its folder was only now made. */
export type OpenedWorktree = RunWorktree & { isNew: boolean; continues: boolean };

export type Folders = { dir: string; branch: string | null; artifacts: string };

/** Where an effect is done, as far as that is not the workspace. */
export type Workplace = {
  worktree?: Pick<RunWorktree, 'top' | 'dir'>;
  /** The `cwd` of each step around it, outermost first. */
  cwd?: string[];
  artifacts?: string;
  checkpoints?: boolean;
  /** For the worktrees of steps. */
  preparation?: { copy?: string[]; setup?: Piece[] };
};

/** One try at touching the world. */
export type Effect<Type extends EffectType = EffectType> = EffectRequests[Type] & {
  timeoutMs: number;
  /** It needs only the commit, and the files of the effects that have the same key here. */
  spread?: Key;
  place?: Workplace;
  secretOutputs?: string[];
  /** For an agent: the outputs of an earlier try, which answered and whose work is not committed yet. */
  answered?: JsonObject;
  /** The bounds on what it may spend, as they stood when it began. */
  budgets?: Budget[];
};

/** Stands in an output for text that is too large to hold, and stays whole in `file`. */
export type Oversize = { $oversize: true; bytes: number; file: string };

export function isOversize(value: unknown): value is Oversize {
  return (value as Partial<Oversize> | null | undefined)?.$oversize === true;
}
