import { BatonError } from '../model/errors.ts';
import type { JsonObject } from '../model/json.ts';
import type { Answer, Aside } from '../model/run/events.ts';
import type { Key } from '../model/run/keys.ts';
import type { Usage } from '../model/run/usage.ts';
import type { DefaultAgent } from '../model/steps/agent-catalog.ts';
import type { Effect, EffectType, Oversize, Workplace } from '../model/steps/effect.ts';
import type { Workflow } from '../model/workflow/workflow.ts';
import type { Reporter } from '../runtime/reporter.ts';

/** Collects text of any size in bounded memory. */
export interface Capture {
  /** Bytes come only from `captureBytes`, once there are more than the limit. */
  write(data: string | Uint8Array): void;
  /** All the text, or an `Oversize` reference to the file that holds it when it is past the limit on outputs. */
  end(): string | Oversize;
}

/** Something that the effects of one host share, such as a server. */
export interface Resource {
  close(): Promise<void>;
}

/** Who asks for a workflow, where that bears on the consent that it needs. */
export interface Asker {
  runId?: string;
  /** A script chose the name, or one that led to it. */
  scripted?: boolean;
}

/** What all the effects of one workspace in one process have in common. */
export interface EffectHost {
  root: string;
  /** Where Baton keeps what it generates for this workspace. */
  dataDir: string;
  /** Per-user state, outside the repository. */
  home: string;
  /** Where worktrees go, if not in the usual folder of `home`. */
  worktrees?: string;
  env: NodeJS.ProcessEnv;
  /** Programs that the user named in settings. */
  programs: { opencode?: string; shell?: string };
  /** Milliseconds that an effect's question waits for a person. */
  askTimeout: number;
  /** The URL scheme of the editor that links open in. */
  linkScheme: string;
  /** How many commands may run at once, and how much each may print. Either may be infinite. */
  bounds: { processes: number; outputBytes: number };
  /** The built-in agents, by name. */
  agents: () => Record<string, DefaultAgent>;
  /** The definition of a valid workflow. */
  definition: (id: string, asker?: Asker) => Promise<Workflow>;
  /** The one instance that `create` makes for this host, made on first need and closed with the host. */
  shared<Shared extends Resource>(create: (host: EffectHost) => Shared): Shared;
}

export interface EffectContext extends Pick<Reporter, 'hold' | 'messages' | 'heard'> {
  host: EffectHost;
  runId: string;
  key: Key;
  /** The workspace as the run has it: `host.root`, or its counterpart in the run's worktree. */
  workspace: string;
  /** The folder that paths count from: `workspace`, unless a step around this one has a `cwd`. */
  dir: string;
  /** The top folder of the run's worktree, if it has one. */
  worktree?: string;
  /** The run's folder for plans and reports, if it uses one. */
  artifacts?: string;
  /** What makes a step's worktree ready. */
  preparation?: Workplace['preparation'];
  /** The files are recorded around whatever may change them. */
  checkpoints?: boolean;
  /** Aborts on cancel, timeout and shutdown. The effect then ends all that it started, and only then returns. */
  signal: AbortSignal;
  /** Opens one stream into the try's log. Secrets are masked within a stream, also across writes. */
  openLog(): (text: string) => void;
  capture(): Capture;
  /** The text without the run's secrets. */
  mask(text: string): string;
  /** Stores what `recover` would need. It is on disk when this returns, unless the database is locked. */
  note(handle: JsonObject): void;
  /** Says that an environment variable was read, so that a credential in it is masked from now on. */
  readEnv(name: string, value: string): void;
  /** Masks these from now on. */
  learnSecrets(values: string[]): void;
  /** All that the run masks, for a process that writes to its logs. */
  secrets(): string[];
  /** Asks a person, with the try's clock stopped. Undefined where nobody answered in time, or either signal aborted. */
  ask(question: Aside, withdrawn?: AbortSignal): Promise<Answer | undefined>;
  /** Waits with the try's clock stopped. */
  offTheClock<Value>(wait: Promise<Value>): Promise<Value>;
  /** Says what the try has used in all so far. Reaching a bound of the run aborts `signal`. */
  spend(total: Usage, latestModel?: string): void;
}

export interface EffectHandler<Type extends EffectType> {
  /** Returns the outputs. Throws `EffectFailure` or `BatonError` for a failure that the user can understand. */
  run(effect: Effect<Type>, context: EffectContext): Promise<JsonObject>;
  /**
   * Called for a try whose process was lost, with all that it had noted. Ends what the try left running.
   * Returns its outputs where it turns out to have finished.
   */
  recover?(effect: Effect<Type>, handle: JsonObject, context: EffectContext): Promise<JsonObject | undefined>;
}

/** A failed try that may still have outputs, such as a command's stderr. */
export class EffectFailure extends Error {
  readonly output: JsonObject | undefined;
  readonly retryAfterMs: number | undefined;
  readonly setup: boolean;

  constructor(message: string, output?: JsonObject, more: { retryAfterMs?: number; setup?: boolean } = {}) {
    super(message);
    [this.output, this.retryAfterMs, this.setup] = [output, more.retryAfterMs, more.setup ?? false];
  }
}

/** Says how far a try had got when its time ran out. */
export class CutShort extends Error {}

const SETUP_CODES = /^(unknown-(agent|model)|bad-agent|opencode-(missing|broken|version|config)|no-(git|repository))$/;

/** Whether the user's set-up is at fault, and not what this one try asked for. */
export function isSetupFault(error: unknown): boolean {
  return error instanceof EffectFailure ? error.setup : error instanceof BatonError && SETUP_CODES.test(error.code);
}
