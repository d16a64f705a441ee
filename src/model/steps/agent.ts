import { Type } from '@sinclair/typebox';
import { asText, member } from '../json.ts';
import { equipmentFields } from '../workflow/equipment.ts';
import { cwdField, jsonObject, promptFile } from './fields.ts';
import { never, none, stepRecord } from './record.ts';

const { Optional } = Type;

/** Why a request was denied, where that was nobody's choice. Its entry in `denied` ends with this in brackets. */
export const UNANSWERED = 'nobody answered in time';

export const agent = stepRecord(
  'agent',
  {
    label: 'Agent',
    description: 'Ask an OpenCode agent.',
    icon: 'sparkle',
    colour: 'purple',
    headline: 'prompt',
    outputs: {
      response: 'The answer.',
      data: 'The JSON in the answer, or null.',
      findings: 'With `findings`, a list of `file`, `line`, `severity` and `message`.',
      tokens: 'The tokens used.',
      cost: 'The cost in dollars.',
      sessionId: 'The OpenCode session.',
      denied: 'What the agent asked for and did not get.',
      branch: 'With `worktree`, its branch, or null if nothing changed.',
      worktreeDir: 'With `worktree`, the folder that it worked in, or null if nothing changed.',
      changed: 'With `worktree`, whether it changed anything.',
      files: 'With `worktree`, the files that it changed.',
      insertions: 'With `worktree`, the lines that it added.',
      deletions: 'With `worktree`, the lines that it removed.',
      diff: 'With `worktree`, its changes as a unified diff.',
    },
  },
  {
    prompt: Optional(
      Type.String({
        minLength: 1,
        description: 'What to ask.',
        template: 'text',
        editor: 'prose',
        orElse: 'promptFile',
      }),
    ),
    promptFile,
    agent: Optional(
      Type.String({ description: 'An OpenCode agent, with its permissions. Without one, the step only reads.' }),
    ),
    system: Optional(
      Type.String({
        description: "Instructions that are added to the agent's own.",
        template: 'text',
        editor: 'prose',
      }),
    ),
    model: Optional(Type.String({ description: 'The model, as `provider/model`.', template: 'strict' })),
    effort: Optional(
      Type.String({ description: 'How hard the model thinks, such as `low` or `high`.', template: 'strict' }),
    ),
    maxTokens: Optional(
      Type.Integer({ minimum: 1, description: 'The most tokens that the model may write in one turn.' }),
    ),
    ...equipmentFields,
    readOnly: Optional(
      Type.Boolean({ description: 'The agent can only read and search. So it is where no agent is named.' }),
    ),
    worktree: Optional(
      Type.Boolean({
        description: 'The agent may write, on a branch and in a git worktree of its own.',
        default: false,
      }),
    ),
    commit: Optional(
      Type.String({
        minLength: 1,
        description:
          "In a worktree, the message of the commit. By default the agent writes one in the repository's style.",
        template: 'text',
      }),
    ),
    cwd: Optional(cwdField('the agent works')),
    spread: Optional(
      Type.Boolean({ description: 'On Temporal, the agent may run on any worker at the same commit.', default: false }),
    ),
    session: Optional(
      Type.String({
        minLength: 1,
        description:
          "Continues a conversation: an agent step's id, or a template that gives a session's id. In a repeat, {{previous.<id>.sessionId}} goes on from the round before.",
        template: 'strict',
      }),
    ),
    schema: Optional(
      jsonObject({
        description: 'A JSON Schema that the answer must fit. The answer is then in `data`.',
        form: 'schema',
      }),
    ),
    findings: Optional(
      Type.Boolean({
        description: 'Asks for findings by file and line, which fill the Problems panel.',
        default: false,
      }),
    ),
  },
  {
    kind: 'effect',
    writes: (step) => !isReadOnly(step),
    safeToRepeat: isReadOnly,
    asksPerson: never,
    needs: ({ worktree }) => (worktree ? ['agent', 'git'] : ['agent']),
    calls: none,
    quietOutputs: ({ data }) => ({ response: asText(data ?? ''), data: null, tokens: 0, cost: 0, denied: [] }),
    body: null,
    failuresIn: ({ denied = [] }) => [denied].flat().filter((what) => asText(what).endsWith(`(${UNANSWERED})`)).length,
    givesProblems: ({ findings }) => findings === true,
  },
);

export function isReadOnly(step: { agent?: string; readOnly?: boolean; worktree?: unknown }): boolean {
  return step.readOnly ?? (step.agent === undefined && !step.worktree);
}

/** The step whose session a step continues, where it names one outright. The step may be half written. */
export function continuedStep(step: unknown): string | undefined {
  const session = member(step, 'type') === 'agent' ? asText(member(step, 'session') ?? '') : '';
  return session === '' || session.includes('{{') ? undefined : session;
}
