import { Type, type TLiteral, type TObject, type TProperties } from '@sinclair/typebox';
import { closed, milliseconds } from './fields.ts';

const { Optional } = Type;

const identity = {
  id: Optional(Type.String({ minLength: 1, description: 'The name that `after` and templates know this step by.' })),
  description: Optional(Type.String({ description: 'What the step is for.' })),
};

/** The fields that say when and how often a step runs. They work on every type. */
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
        delay: Optional(milliseconds(0, { description: 'Milliseconds between tries.', default: 0 })),
        backoff: Optional(Type.Number({ minimum: 1, description: 'Multiplies the delay after each try.', default: 1 })),
      },
      { ...closed, description: 'Try again after a failure.' },
    ),
  ),
  timeout: Optional(milliseconds(1, { description: 'Milliseconds that one try may take.' })),
  idempotent: Optional(
    Type.Boolean({
      description: 'Running it twice is harmless, so after a crash it runs again unasked.',
      default: false,
    }),
  ),
};

interface StepTraits {
  label: string;
  description: string;
  /** A codicon's name. */
  icon: string;
  colour: 'blue' | 'green' | 'orange' | 'purple' | 'red' | 'yellow' | 'grey';
  /** The field that best says, in a line, what a step of this type does. */
  headline: string;
  /** Each output's name and meaning. */
  outputs: Record<string, string>;
}

/** All that is known of a step type. Its TypeScript type, validation, form and completion derive from this. */
export interface StepRecord<Schema = TObject> extends StepTraits {
  /** The names of the fields that are particular to the type. */
  fields: string[];
  schema: Schema;
}

type StepSchema<Name extends string, Fields extends TProperties> = TObject<
  typeof identity & { type: TLiteral<Name> } & Fields & typeof flowFields
>;

export function stepRecord<Name extends string, Fields extends TProperties>(
  type: Name,
  traits: StepTraits,
  fields: Fields,
): StepRecord<StepSchema<Name, Fields>> {
  const properties = { id: identity.id, type: Type.Literal(type), description: identity.description };
  const schema = Type.Object(
    { ...properties, ...fields, ...flowFields },
    { ...closed, description: traits.description },
  );
  return { ...traits, fields: Object.keys(fields), schema: schema as unknown as StepSchema<Name, Fields> };
}
