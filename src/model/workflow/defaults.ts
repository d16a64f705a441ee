import { Type, type Static } from '@sinclair/typebox';
import { closed, milliseconds, textMap } from '../steps/fields.ts';

const { Optional } = Type;

export const defaultsSchema = Type.Object(
  {
    model: Optional(Type.String({ description: 'For agent steps, as `provider/model`.', template: 'strict' })),
    agent: Optional(Type.String({ description: 'For agent steps, which then have its permissions.' })),
    timeout: Optional(
      milliseconds(1, {
        description: 'For one try, as `5m` or in milliseconds. Not for approvals, waits, loops or containers.',
      }),
    ),
    env: Optional(textMap({ description: "For shell steps, under each step's own variables.", template: 'text' })),
  },
  { ...closed, description: 'What the steps of this file have, unless they give their own.' },
);

export type Defaults = Static<typeof defaultsSchema>;
