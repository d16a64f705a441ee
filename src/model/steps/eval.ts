import { Type } from '@sinclair/typebox';
import { milliseconds } from './fields.ts';
import { always, none, stepRecord } from './record.ts';

const { Optional } = Type;

const CALLING_STEP = /\btype["']?\s*:\s*["'`](workflow|loop)\b/;

/** The steps of a returned workflow are known only in a run, and may do anything. */
const mayReturnWorkflow = ({ script }: { script: string }): boolean => /\bworkflow\b/.test(script);

export const evaluate = stepRecord(
  'eval',
  {
    label: 'JavaScript',
    description: 'Compute a value, or a workflow to run, in a sandbox.',
    icon: 'code',
    colour: 'yellow',
    headline: 'script',
    outputs: {
      result: 'What the script returned, or the result of the workflow that it returned.',
      steps: 'The outputs of the workflow that it returned, by step.',
    },
  },
  {
    script: Type.String({
      minLength: 1,
      description: 'The body of an async function that sees `inputs`, `steps`, `env` and `console`.',
      editor: 'javascript',
    }),
    scriptTimeout: Optional(
      milliseconds(1, { description: 'How long the script may run, as `30s` or in milliseconds.', default: 30_000 }),
    ),
  },
  {
    kind: 'effect',
    writes: mayReturnWorkflow,
    safeToRepeat: always,
    asksPerson: mayReturnWorkflow,
    needs: none,
    calls: ({ script }) => (CALLING_STEP.test(script) ? [undefined] : []),
    quietOutputs: () => ({}),
    body: null,
  },
);
