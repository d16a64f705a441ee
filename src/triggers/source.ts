import type { JsonObject } from '../model/json.ts';
import type { RunStatus } from '../model/run/events.ts';
import type { Trigger } from '../model/workflow/triggers.ts';
import type { Workflow } from '../model/workflow/workflow.ts';
import type { KeyValueStore } from '../store/key-value.ts';
import type { Keyring } from '../store/keyring.ts';

/** A trigger of a workflow that the user has enabled, as it was then. */
export interface Armed<Kind extends Trigger['kind'] = Trigger['kind']> {
  /** The same for as long as the workflow's id and the trigger's fields are. */
  key: string;
  workflow: Workflow;
  file: string;
  trigger: Trigger & { kind: Kind };
  /** The file is outside the workspace, so the user's other workspaces may have it too. */
  personal: boolean;
  /** Temporal fires it, so no source here may. */
  onCluster?: boolean;
}

export interface Firing {
  inputs?: JsonObject;
  /** What happened, in a few words, for the run's record. */
  cause?: string;
  /** Of the firings with one name only the first counts, in whichever process, until the name expires. */
  once?: { name: string; expires: number };
  /** Called in the transaction that stores the run, so that what it puts in `store` is committed with it. */
  alongside?: () => void;
}

export type Fired = { runId: string } | { refused: 'paused' | 'duplicate' | 'busy' };

/** What a kind of trigger can use of its workspace. */
export interface TriggerHost {
  root: string;
  env: NodeJS.ProcessEnv;
  /** The files and folders that Baton writes for this workspace. */
  generated: string[];
  webhook: { port: number; rate: number };
  store: KeyValueStore;
  /** Shared by all of this user's workspaces. */
  userStore: KeyValueStore;
  keyring: Keyring;
  /** Applies the pause and `overlap`, and resolves once the run is stored. Throws `BatonError` where it cannot start. */
  fire(armed: Armed, firing: Firing): Promise<Fired>;
  /** Resolves when the run has ended or waits for a person. */
  settled(runId: string): Promise<{ status: RunStatus }>;
  /** Tells the user of something that went wrong in the background. */
  warn(message: string): void;
}

/** One kind of trigger. It exists only in the one process that fires a workspace's triggers. */
export interface Source<Kind extends Trigger['kind'] = Trigger['kind']> {
  /** Gives all the triggers of the kind, again whenever they may have changed. Calls never overlap. */
  arm(triggers: Armed<Kind>[]): Promise<void> | void;
  /** The user saved a file, given from the workspace with forward slashes, in an editor at that time. */
  saved?(file: string, at: number): void;
  close(): Promise<void> | void;
}
