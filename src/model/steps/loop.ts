import { Type, type Static } from '@sinclair/typebox';
import { BatonError, offer } from '../errors.ts';
import type { JsonObject } from '../json.ts';
import { closed, cwdField, jsonObject, numberOrTemplate, promptFile } from './fields.ts';
import { always, never, stepRecord } from './record.ts';

const { Optional } = Type;

export const [ORCHESTRATOR, VERIFIER, VERIFY_PHASE, FIX_PHASE] = [
  'loop-orchestrator',
  'goal-verifier',
  'verify-goal',
  'fix',
];
export const DEFAULT_ROUNDS = 5;

export const workflowIdOfLoop = (id: string): string => `loop-${id}`;

/** A loop may be named by its own id or by that of its workflow. */
export const loopIdOf = (name: string): string => name.replace(/^loop-(?=.)/, '');

/** A loop step that a person stopped. It has completed, but must not look like a success. */
export const isUnverified = ({ output, detail }: { output?: JsonObject | null; detail?: JsonObject }): boolean =>
  output?.verified === false || detail?.unverified === true;

export const phaseSchema = Type.Object(
  {
    id: Type.String({ minLength: 1, description: 'The name that other phases and the verifier know it by.' }),
    name: Optional(Type.String({ description: 'A title for people.' })),
    prompt: Optional(
      Type.String({ description: 'What to do. The goal and the state of the loop are added.', editor: 'prose' }),
    ),
    agent: Optional(
      Type.String({ description: 'An agent to do it in a session of its own, in place of the orchestrator.' }),
    ),
    promptFile,
    model: Optional(Type.String({ description: 'The model, as `provider/model`.' })),
    contract: Optional(jsonObject({ description: 'A JSON Schema that its answer must fit.', form: 'schema' })),
    validation: Optional(Type.String({ description: 'A command that must exit 0 after it.', editor: 'shell' })),
    retry: Optional(
      Type.Boolean({ description: 'After a miss it is tried once more, before the fix phase is.', default: false }),
    ),
    loop: Optional(Type.String({ description: 'Another loop, to run as this phase.' })),
    after: Optional(Type.String({ description: 'The inherited phase that this new one follows.' })),
  },
  closed,
);

export type Phase = Static<typeof phaseSchema>;

export const loop = stepRecord(
  'loop',
  {
    label: 'Loop',
    description: 'Have agents work at a goal until an independent verifier is satisfied.',
    icon: 'issue-reopened',
    colour: 'red',
    headline: 'goal',
    outputs: {
      verified: 'True where the verifier ended the loop, and false after a forced stop.',
      rounds: 'How many rounds began.',
      gaps: 'What the verifier last found lacking.',
      phases: 'The latest answer of each phase, by its id.',
      tokens: 'The tokens used.',
      cost: 'The cost in dollars.',
    },
  },
  {
    goal: Type.String({ minLength: 1, description: 'What is to be achieved.', template: 'text', editor: 'prose' }),
    loop: Optional(Type.String({ description: 'The loop to run or extend, such as `bug`.', template: 'strict' })),
    phases: Optional(
      Type.Array(phaseSchema, {
        description: 'Its phases, or changes to those of `loop`.',
        template: 'text',
        editor: 'json',
      }),
    ),
    check: Optional(
      Type.String({
        description: 'A command that must exit 0 before a STOP counts.',
        template: 'command',
        editor: 'shell',
      }),
    ),
    cwd: Optional(cwdField('its agents and commands work')),
    maxRounds: Optional(
      numberOrTemplate(1, { description: 'Rounds before a person is asked.', default: DEFAULT_ROUNDS }),
    ),
    maxCost: Optional(numberOrTemplate(0, { description: 'Dollars before a person is asked. 0 is no bound.' })),
  },
  {
    kind: 'control',
    writes: always,
    safeToRepeat: never,
    asksPerson: always,
    needs: () => ['agent'],
    calls: (step) =>
      [step, ...(step.phases ?? [])].flatMap((each) => (each.loop === undefined ? [] : workflowIdOfLoop(each.loop))),
    quietOutputs: () => ({ verified: true, rounds: 0, gaps: [], phases: {}, tokens: 0, cost: 0 }),
    body: null,
  },
);

/** A phase with an inherited id changes that phase. A new one goes where its `after` says, or else last. The verifier ends all. */
export function withPhases(inherited: readonly Phase[], own: readonly Phase[]): Phase[] {
  const phases = [...inherited];
  for (const { after, ...phase } of own) {
    const at = phases.findIndex(({ id }) => id === phase.id);
    const merged = { ...phases[at], ...phase };
    // A phase is done by an agent or by a loop, and the later word wins.
    if (phase.agent) delete merged.loop;
    if (phase.loop) for (const name of ['agent', 'model', 'contract'] as const) delete merged[name];
    if (at >= 0) phases.splice(at, 1);
    const before = phases.findIndex(({ id }) => id === after);
    if (after !== undefined && before < 0) {
      const hint = offer(
        after,
        phases.map(({ id }) => id),
      );
      throw new BatonError(
        'unknown-phase',
        `The phase "${phase.id}" is to follow "${after}", which is no phase.${hint}`,
      );
    }
    phases.splice(after !== undefined ? before + 1 : at >= 0 ? at : phases.length, 0, merged);
  }
  const verifier = phases.find(({ id }) => id === VERIFY_PHASE) ?? { id: VERIFY_PHASE, name: 'Verify the goal' };
  return [...phases.filter(({ id }) => id !== VERIFY_PHASE), verifier];
}

/** What a loop tells its views, as the details `plan` and `round<number>`. Each of its steps has the detail `phase`. */
export type LoopPlan = {
  id: string;
  goal: string;
  phases: { id: string; name: string; agent: string }[];
  maxRounds: number;
  maxCost?: number;
};
export type RoundEnd = { verdict: 'STOP' | 'CONTINUE'; gaps: string[]; checkPassed?: boolean; next?: string };
export type PhaseWork = { id: string; round: number; part: 'work' | 'validation' | 'check' };

/** The id of a phase's step in its round. */
export function idInRound({ id, part }: Pick<PhaseWork, 'id' | 'part'>): string {
  return part === 'work' ? id : part === 'check' ? 'check' : `${id} validation`;
}
