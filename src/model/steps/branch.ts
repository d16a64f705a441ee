import { Type } from '@sinclair/typebox';
import { RESERVED_LISTS } from '../run/keys.ts';
import { closed } from './fields.ts';
import { never, none, stepRecord } from './record.ts';

const { Optional } = Type;

const branchCase = Type.Object(
  {
    id: Type.String({ minLength: 1, description: 'The name of the case, which the output `case` gives.' }),
    when: Optional(
      Type.String({
        description: 'The case is taken if this holds. The last case may leave it out.',
        template: 'condition',
      }),
    ),
    runSteps: Optional(Type.Array(Type.Unknown(), { description: 'The steps of this case.', editor: 'steps' })),
  },
  closed,
);

export const branch = stepRecord(
  'branch',
  {
    label: 'Branch',
    description: 'Run the steps of the first case that holds.',
    icon: 'type-hierarchy-sub',
    colour: 'purple',
    headline: 'cases',
    outputs: {
      case: 'The id of the case that was taken, or null if none held.',
      steps: "The outputs of that case's steps, by id.",
      result: "The outputs of that case's last step, or its `result` if it has one.",
    },
  },
  { cases: Type.Array(branchCase, { minItems: 1, description: 'The cases, which are tried in order.' }) },
  {
    kind: 'container',
    writes: never,
    safeToRepeat: never,
    asksPerson: never,
    needs: none,
    calls: none,
    quietOutputs: () => ({ case: null, steps: {}, result: null }),
    body: { unit: 'case', output: 'steps', supplies: {} },
    check({ cases }, refuse) {
      cases.forEach(({ id, when }, index) => {
        const atId = ['cases', index, 'id'];
        if (RESERVED_LISTS.includes(id)) refuse(atId, `Baton uses the name "${id}" itself. Give the case another id.`);
        if (cases.findIndex((other) => other.id === id) < index)
          refuse(atId, `Another case has the id "${id}". Rename one of them.`);
        if (when === undefined && index < cases.length - 1)
          refuse(
            ['cases', index, 'when'],
            `"${id}" has no "when", so no case after it could be taken. Give it one, or move it to the end.`,
          );
      });
    },
  },
);
