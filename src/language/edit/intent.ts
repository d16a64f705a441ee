import type { Json, JsonObject, Path } from '../../model/json.ts';

/** An edge of one list of steps, by id: `to` waits for `from`. */
export type Edge = { from: string; to: string };

/** Intents that bring steps to a new place as they are written, where all that names them follows. None can be in a batch. */
export type Restructuring =
  /**
   * Adds the steps of a YAML text, under free ids, right below the steps `after` or else last. Those that wait for none
   * of the others wait for those steps.
   */
  | { kind: 'pasteSteps'; list: Path; text: string; after?: string[] }
  /** Adds copies of the steps at `paths` right after the last of them in each list. */
  | { kind: 'duplicateSteps'; paths: Path[] }
  /**
   * Moves steps to another list, there to follow `after`. Without one they go where their order is best kept. In the main
   * list they get the `positions`, which are in the order of the file.
   */
  | { kind: 'transferSteps'; paths: Path[]; list: Path; after?: string; positions?: [x: number, y: number][] }
  /** Puts `step`, which has a body but no steps in it yet, in the place of the steps that it gets. */
  | { kind: 'wrapSteps'; paths: Path[]; step: JsonObject }
  /** Puts the steps of a container in its place. */
  | { kind: 'unwrapStep'; path: Path }
  /** Puts a step that calls the new workflow `id` in the place of the steps that go to it. */
  | { kind: 'extractSteps'; paths: Path[]; id: string };

/**
 * What a gesture on the canvas means. A `list` is the path of a list of steps, such as `['steps']`, `['finally']` or
 * `['steps', 2, 'runSteps']`.
 */
export type Intent =
  /**
   * Adds a whole step, whose id must be free. It waits for `after`, or stands between the ends of the edge `on`. With
   * neither it goes last as it is written, so that without an `after` of its own it follows the step above.
   */
  | { kind: 'addStep'; list: Path; step: JsonObject; after?: string[]; on?: Edge }
  | Restructuring
  | { kind: 'connect'; list: Path; from: string; to: string }
  | { kind: 'disconnect'; list: Path; from: string; to: string }
  | { kind: 'reconnect'; list: Path; old: Edge; from: string; to: string }
  /** `path` starts at the top of the document. Without a `value`, the field is removed. */
  | { kind: 'setField'; path: Path; value?: Json | undefined }
  /** Steps that waited for a removed step wait for its dependencies instead. */
  | { kind: 'removeSteps'; list: Path; ids: string[] }
  | { kind: 'renameStep'; list: Path; id: string; to: string }
  /** Adds a case to the branch at `path`: last, or above a last one that takes all the rest. */
  | { kind: 'addCase'; path: Path; id: string }
  /** For these three, `path` leads to the case. */
  | { kind: 'removeCase'; path: Path }
  | { kind: 'moveCase'; path: Path; to: number }
  /** A text that the branch's `case` is compared with follows. */
  | { kind: 'renameCase'; path: Path; to: string }
  /** Gives a key of a map another name. It keeps its place and its comments. */
  | { kind: 'renameKey'; path: Path; to: string }
  /** Its uses in templates, scripts and `secrets` are renamed too. */
  | { kind: 'renameInput'; name: string; to: string }
  /** Writes to the top-level `layout` map, which is keyed by step id. */
  | { kind: 'moveSteps'; positions: Record<string, [x: number, y: number]> }
  | { kind: 'clearLayout' }
  /**
   * Each intent sees the result of the one before it. If one is refused, all are. The steps at `cut`, which the
   * intents remove, are in the clipboard with their comments, so those go too.
   */
  | { kind: 'batch'; intents: Intent[]; cut?: Path[] };

/** Whether an intent has a list index in it, which points at another step once steps are added or removed. */
export function isByPosition(intent: Intent): boolean {
  if (intent.kind === 'batch') return !!intent.cut?.length || intent.intents.some(isByPosition);
  if ('paths' in intent) return true;
  const path = 'path' in intent ? intent.path : 'list' in intent ? intent.list : [];
  return path.some((part) => typeof part === 'number');
}

/** Whether a path may lead to another step once the intent is carried out. */
export function shiftsSteps(intent: Intent): boolean {
  const kinds = ['addStep', 'pasteSteps', 'unwrapStep', 'removeSteps', 'addCase', 'removeCase', 'moveCase', 'batch'];
  return 'paths' in intent || kinds.includes(intent.kind);
}
