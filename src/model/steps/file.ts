import { Type } from '@sinclair/typebox';
import { anyJson, oneOf } from './fields.ts';
import { never, none, stepRecord } from './record.ts';

const { Optional } = Type;

export const file = stepRecord(
  'file',
  {
    label: 'File',
    description: 'Read, write or delete a file.',
    icon: 'file',
    colour: 'grey',
    headline: 'path',
    outputs: { content: 'The text that was read.', success: 'True after a write or a delete.' },
  },
  {
    action: oneOf(['read', 'write', 'delete'], { description: 'What to do with the file.' }),
    path: Type.String({ minLength: 1, description: 'The file, from the workspace.', template: 'strict' }),
    content: Optional(
      anyJson({
        description: 'What to write. An object or a list is written as JSON.',
        template: 'data',
        editor: 'prose',
      }),
    ),
    allowOutside: Optional(Type.Boolean({ description: 'Allow a path outside the workspace.', default: false })),
  },
  {
    kind: 'effect',
    writes: ({ action }) => action !== 'read',
    safeToRepeat: ({ action }) => action === 'read',
    asksPerson: never,
    needs: none,
    calls: none,
    quietOutputs: () => ({}),
    body: null,
    check({ action, content }, refuse) {
      if (action === 'write' && content === undefined)
        refuse('action', 'A write needs "content". Use "" for an empty file.');
    },
  },
);
