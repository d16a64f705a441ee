import { Type, type Static, type TLiteral, type TObject, type TProperties } from '@sinclair/typebox';
import type { JsonObject, Path } from '../json.ts';
import { closed, milliseconds } from './fields.ts';

const { Optional } = Type;

const identity = {
  id: Optional(Type.String({ minLength: 1, description: 'The name that `after` and templates know this step by.' })),
  description: Optional(Type.String({ description: 'What the step is for.' })),
};

/** The fields that work on every type: when and how often a step runs, and what it keeps secret. */
export const flowFields = {
  after: Optional(
    Type.Array(Type.String(), {
      description: 'The steps to wait for. Left out, it is the step above; `[]` starts at once.',
      editor: 'step-ids',
    }),
  ),
  condition: Optional(
    Type.String({ description: 'The step is skipped when this is empty, `false` or `0`.', template: 'condition' }),
  ),
  retry: Optional(
    Type.Object(
      {
        attempts: Type.Integer({ minimum: 1, description: 'How many tries in all, the first included.' }),
        delay: Optional(
          milliseconds(0, { description: 'The time between tries, as `5s` or in milliseconds.', default: 0 }),
        ),
        backoff: Optional(Type.Number({ minimum: 1, description: 'Multiplies the delay after each try.', default: 1 })),
      },
      { ...closed, description: 'Try again after a failure.' },
    ),
  ),
  timeout: Optional(milliseconds(1, { description: 'How long one try may take, as `5m` or in milliseconds.' })),
  failOnError: Optional(
    Type.Boolean({
      description: 'With `false`, the run goes on if it fails, and its `failed` and `error` tell later steps.',
      default: true,
    }),
  ),
  idempotent: Optional(
    Type.Boolean({
      description: 'Running it twice is harmless, so after a crash it runs again unasked.',
      default: false,
    }),
  ),
  reuse: Optional(
    Type.Boolean({
      description: 'With `false`, a rerun always runs it again, and the steps after it only if its output differs.',
      default: true,
    }),
  ),
  secretOutputs: Optional(
    Type.Array(Type.String({ minLength: 1 }), {
      description: 'The outputs to mask and encrypt, such as `stdout` or `body.token`.',
    }),
  ),
};

/** How a step type is shown. */
interface Appearance {
  label: string;
  description: string;
  /** A codicon's name. */
  icon: string;
  colour: 'blue' | 'green' | 'orange' | 'purple' | 'red' | 'yellow' | 'grey';
  /** The field that best says, in a line, what a step of this type does. */
  headline: string;
  /** Each output's name and meaning. */
  outputs: Record<string, string>;
  /** Likewise for those that are worked out from the others when they are read. */
  derivedOutputs?: Record<string, string>;
}

/**
 * - An `effect` touches the world, through its handler in `effects/perform.ts`.
 * - A `control` step runs in the interpreter, through its runner in `engine/try-step.ts`.
 * - A `container` is a control step that only runs other steps, so a rerun puts it together again from theirs.
 */
export type StepKind = 'effect' | 'control' | 'container';

/** What must be there before a run starts: an agent back end, OpenCode's own server, or a git repository. */
export type Requirement = 'agent' | 'opencode' | 'git';

/** The steps that a step holds. They stand under `runSteps`, its own or a case's, or alone under `runStep`. */
export interface Body {
  /** What one pass through them is called. */
  unit: string;
  /** The output through which later steps read what they gave. */
  output: string;
  /** The inputs that its runner adds to theirs, each with its meaning. */
  supplies: Record<string, string>;
  /** The container's fields whose templates see what those steps see, and the steps themselves. */
  filledWithin?: string[];
  /** They read the pass before as `previous`. */
  hasPrevious?: true;
}

/**
 * What a step does. These speak of the step alone, never of the steps that it holds or calls, and they see its fields
 * as written, before templates are filled in. None that bears on safety has a default.
 */
export interface Traits<Step, Kind extends StepKind = StepKind> {
  kind: Kind;
  /** It may change files, so an approval in the same run offers Review Changes. */
  writes(step: Step): boolean;
  /** A try that a crash interrupted is made again with nobody asked, unless the step sets `idempotent`. */
  safeToRepeat(step: Step): boolean;
  asksPerson(step: Step): boolean;
  needs(step: Step): Requirement[];
  /** The ids or paths of the workflows that it runs. Undefined stands for one that is known only in a run. */
  calls(step: Step): (string | undefined)[];
  /** The outputs of a step that went well and said nothing. They fill in what a pin leaves out. */
  quietOutputs(pinned: JsonObject): JsonObject;
  body: Body | null;
  /** For an effect with no `timeout`. Left out, it is 30 minutes. */
  defaultTimeoutMs?: number;
  /** Whether it, or a workflow that it calls, may fill the Problems panel. Left out, it never does. */
  givesProblems?(step: Step): boolean;
  /** How many failures the outputs of a completed step tell of. Left out, none. */
  failuresIn?(output: JsonObject): number;
  /** Checks the rules that tie one field to another. */
  check?(step: Step, refuse: (field: string | Path, message: string) => void): void;
}

export const always = (): boolean => true;
export const never = (): boolean => false;
export const none = (): never[] => [];

/** All that is known of a step type. Its TypeScript type, validation, form and completion derive from this. */
export interface StepRecord<Schema = TObject, Kind extends StepKind = StepKind>
  extends Appearance, Traits<unknown, Kind> {
  /** The names of the fields that are particular to the type. */
  fields: string[];
  schema: Schema;
}

type StepSchema<Name extends string, Fields extends TProperties> = TObject<
  typeof identity & { type: TLiteral<Name> } & Fields & typeof flowFields
>;

export function stepRecord<Name extends string, Fields extends TProperties, Kind extends StepKind>(
  type: Name,
  appearance: Appearance,
  fields: Fields,
  traits: Traits<Static<TObject<Fields>>, Kind> & {
    body: keyof Fields & ('runSteps' | 'cases') extends never ? null : Body;
  },
): StepRecord<StepSchema<Name, Fields>, Kind> {
  const properties = { id: identity.id, type: Type.Literal(type), description: identity.description };
  const schema = Type.Object(
    // A type's own wording of a common field wins.
    { ...properties, ...fields, ...flowFields, ...fields },
    { ...closed, description: appearance.description },
  ) as unknown as StepSchema<Name, Fields>;
  return { ...appearance, ...traits, fields: Object.keys(fields), schema };
}
