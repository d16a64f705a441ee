import { Type, type Static } from '@sinclair/typebox';
import { member, type JsonObject } from '../json.ts';
import { closed } from '../steps/fields.ts';
import { equipmentFields } from './equipment.ts';
import type { Playbook } from './playbook-prompt.ts';
import { workflowSchema, type Workflow } from './workflow.ts';

const { Optional } = Type;
const { $schema, id, description, timeout, maxCost, maxTokens, overlap, trigger, triggers, onWait } =
  workflowSchema.properties;

export const DEFAULT_AGENT = 'build';
/** The id of a playbook's one step. */
export const PLAYBOOK_STEP = 'run';

export const playbookSchema = Type.Object(
  {
    $schema,
    id,
    title: Optional(Type.String({ description: 'A title for people.' })),
    description,
    instructions: Type.String({
      minLength: 1,
      description: 'What the agent is to do on every run. It is plain text, and no template.',
      editor: 'prose',
    }),
    agent: Optional(
      Type.String({ minLength: 1, description: 'The OpenCode agent, with its permissions.', default: DEFAULT_AGENT }),
    ),
    ...equipmentFields,
    directory: Optional(Type.String({ minLength: 1, description: 'The folder to work in, from the workspace.' })),
    timeout,
    maxCost,
    maxTokens,
    overlap,
    trigger,
    triggers,
    onWait,
  },
  closed,
);

export type PlaybookSource = Static<typeof playbookSchema>;

/** Whether a file, which may be half written, is meant as a playbook. */
export function isPlaybook(definition: unknown): boolean {
  const has = (key: string): boolean => member(definition, key) !== undefined;
  // Other tools' files have a title too. The one key that is spared may be the one that is being typed.
  const strays = (): string[] =>
    Object.keys(definition as JsonObject).filter((key) => !(key in playbookSchema.properties));
  const isBegun = (): boolean => has('title') && (has('id') || has('agent')) && strays().length <= 1;
  return !has('steps') && !has('phases') && (has('instructions') || isBegun());
}

export function playbookOf({ steps: [step] }: Workflow): Playbook | undefined {
  return step?.playbook;
}
