import { Type, type Static, type TArray, type TUnknown } from '@sinclair/typebox';
import { member, type Json, type Path } from '../json.ts';
import { anyJson, closed, milliseconds, oneOf } from '../steps/fields.ts';
import { innerSteps, type Step, type StepType } from '../steps/registry.ts';
import { defaultsSchema } from './defaults.ts';
import type { LoopAbout } from './loop-file.ts';
import { overlaps, triggerSchema, type Trigger } from './triggers.ts';
import { worktreeSchema, type WorktreeOptions } from './worktree.ts';

const { Optional } = Type;

export const valueTypes = ['string', 'number', 'integer', 'boolean', 'array', 'object'] as const;
export type ValueType = (typeof valueTypes)[number];

export const isNumeric = (type: Json | undefined): boolean => type === 'number' || type === 'integer';
export const inputBounds = ['minimum', 'maximum'] as const;

const inputSources = ['file', 'selection', 'diagnostics', 'stagedDiff'] as const;
export type InputSource = (typeof inputSources)[number];

export const inputSchema = Type.Object(
  {
    type: Optional(oneOf(valueTypes, { description: 'The type of the value.' })),
    description: Optional(Type.String({ description: 'What to enter.' })),
    default: Optional(anyJson({ description: 'The value when none is given. Without one, the input is required.' })),
    enum: Optional(
      Type.Array(Type.Unsafe<Json>(Type.Any()), {
        minItems: 1,
        description: 'The only values allowed.',
        editor: 'json',
      }),
    ),
    minimum: Optional(Type.Number({ description: 'The least that a number may be.' })),
    maximum: Optional(Type.Number({ description: 'The most that a number may be.' })),
    from: Optional(oneOf(inputSources, { description: 'What the editor fills it with, as text.' })),
  },
  closed,
);

export type Input = Static<typeof inputSchema> & {
  /** Only templates declare it, and each of them can do without. */
  optional?: boolean;
  /** Blank text is refused, as for a loop's goal. */
  filled?: boolean;
};

export function isRequired(input: Input): boolean {
  return input.default === undefined && !input.optional;
}

export const sections = ['steps', 'onFailure', 'finally', 'onWait'] as const;
export type Section = (typeof sections)[number];

const directions = ['down', 'right'] as const;
export type Direction = (typeof directions)[number];

/** The workflow may be half written. */
export function directionOf(workflow: unknown): Direction {
  const written = member(workflow, 'direction');
  return typeof written === 'string' && written.toLowerCase() === 'right' ? 'right' : 'down';
}

const stepList = (description: string, minItems = 0): TArray<TUnknown> =>
  Type.Array(Type.Unknown(), { description, minItems, editor: 'steps', expected: 'a list of steps' });

export const titleSchema = Type.String({
  description: 'What each run is called in the history, with `{{inputs.…}}`. Left out, it is made from the inputs.',
  template: 'text',
});

export const workflowSchema = Type.Object(
  {
    $schema: Optional(Type.String({ description: 'The JSON Schema of this file, for editors.' })),
    id: Optional(
      Type.String({ minLength: 1, description: 'The name to run it by. Left out, it is the name of the file.' }),
    ),
    name: Optional(Type.String({ description: 'A title for people.' })),
    description: Optional(Type.String({ description: 'What the workflow is for.' })),
    title: Optional(titleSchema),
    version: Optional(Type.String({ description: 'Your own version of the workflow.' })),
    tags: Optional(Type.Array(Type.String(), { description: 'Labels of your own.' })),
    inputs: Optional(
      Type.Record(
        Type.String(),
        Type.Union([oneOf(valueTypes, { description: 'The type of the value.' }), inputSchema], {
          expected: `a type (${valueTypes.join(', ')}) or a map with "type"`,
        }),
        { description: 'The values that a run is given. Left out, the templates declare them.' },
      ),
    ),
    secrets: Optional(
      Type.Array(Type.String(), { description: 'The inputs to mask and encrypt, and variables as `env.NAME`.' }),
    ),
    timeout: Optional(
      milliseconds(1, { description: 'How long a run may work, waits for people aside, as `1h` or in milliseconds.' }),
    ),
    maxCost: Optional(Type.Number({ exclusiveMinimum: 0, description: 'Dollars that the agents of a run may spend.' })),
    maxTokens: Optional(Type.Integer({ minimum: 1, description: 'Tokens that the agents of a run may use.' })),
    overlap: Optional(
      oneOf(overlaps, {
        description: 'What a new run does while an earlier one works or waits, however each was started.',
      }),
    ),
    worktree: Optional(worktreeSchema),
    defaults: Optional(defaultsSchema),
    trigger: Optional(triggerSchema),
    triggers: Optional(Type.Array(triggerSchema, { description: 'Several triggers.', editor: 'json' })),
    steps: stepList('A workflow needs at least one step.', 1),
    onFailure: Optional(stepList('Steps that run after a failure, with `inputs.error`.')),
    finally: Optional(stepList('Steps that run last, however the run ends.')),
    onWait: Optional(stepList('Steps that run whenever the run starts to wait for a person, with `inputs.wait`.')),
    direction: Optional(oneOf(directions, { description: 'Which way the graph flows.', default: 'down' })),
    layout: Optional(
      Type.Record(Type.String(), Type.Array(Type.Number(), { minItems: 2, maxItems: 2, expected: '[x, y]' }), {
        description: 'Where steps were dragged to on the canvas.',
      }),
    ),
  },
  closed,
);

export type WorkflowSource = Static<typeof workflowSchema>;

/** A checked workflow, ready to run. A run stores it as JSON, so this shape is part of the database's format. */
export interface Workflow
  extends
    Omit<WorkflowSource, 'id' | 'inputs' | 'secrets' | 'defaults' | 'trigger' | 'triggers' | 'worktree' | Section>,
    Record<Exclude<Section, 'onWait'>, Step[]> {
  id: string;
  /** Absent where there are none. */
  onWait?: Step[];
  inputs: Record<string, Input>;
  /** There is no `inputs` block, so a run may be given more than the templates name. */
  openInputs: boolean;
  secrets: string[];
  /** Absent where there are none. */
  triggers?: Trigger[];
  /** The environment variables that its templates name. */
  env: string[];
  worktree?: WorktreeOptions;
  /** A template names `run.dir`, `run.branch` or `run.artifacts`. */
  usesFolders?: true;
  /** Only where its file is a loop. */
  loop?: LoopAbout;
}

export const stepsIn = (workflow: Pick<Workflow, Section>, section: Section): Step[] => workflow[section] ?? [];

/** Each step of a workflow, at any depth. */
export function allSteps(workflow: Workflow): Step[] {
  const all: Step[] = [];
  const add = (step: Step): void => {
    all.push(step);
    for (const inner of innerSteps(step)) add(inner.step as Step);
  };
  for (const section of sections) stepsIn(workflow, section).forEach(add);
  return all;
}

/** The steps of one type at any depth, each with its path in the file. */
export function stepsOfType<Type extends StepType>(workflow: Workflow, type: Type): [Step<Type>, Path][] {
  const found: [Step<Type>, Path][] = [];
  const visit = (step: Step, path: Path): void => {
    if (step.type === type) found.push([step as Step<Type>, path]);
    for (const inner of innerSteps(step)) visit(inner.step as Step, [...path, ...inner.path]);
  };
  for (const section of sections) stepsIn(workflow, section).forEach((step, index) => visit(step, [section, index]));
  return found;
}

export function hasLoop(workflow: Workflow): boolean {
  return allSteps(workflow).some(({ type }) => type === 'loop');
}
