import type { Static } from '@sinclair/typebox';
import { asText, isObject, member, type Path } from '../json.ts';
import type { Playbook } from '../workflow/playbook-prompt.ts';
import { agent } from './agent.ts';
import type { Field } from './fields.ts';
import { loop } from './loop.ts';
import { merge } from './merge.ts';
import type { Body, StepKind, StepRecord } from './record.ts';
import { shell } from './shell.ts';
import { http } from './http.ts';
import { file } from './file.ts';
import { evaluate } from './eval.ts';
import { suspend } from './suspend.ts';
import { wait } from './wait.ts';
import { iterator } from './iterator.ts';
import { workflow } from './workflow.ts';
import { script } from './script.ts';
import { mcp } from './mcp.ts';
import { tool } from './tool.ts';

export const stepRecords = {
  shell,
  agent,
  tool,
  suspend,
  http,
  file,
  eval: evaluate,
  iterator,
  wait,
  workflow,
  merge,
  script,
  mcp,
  loop,
};

export type StepType = keyof typeof stepRecords;

export type TypeOfKind<Kind extends StepKind> = {
  [Type in StepType]: (typeof stepRecords)[Type]['kind'] extends Kind ? Type : never;
}[StepType];

/** A step as it is written. */
export type StepSource<Type extends StepType = StepType> = Static<(typeof stepRecords)[Type]['schema']>;

interface Resolved {
  id: string;
  /** The steps of its own list that it waits for, for whatever reason. */
  needs: string[];
  /** It was made as the run went, so its fields are values and never templates. */
  literal?: true;
  /** On the agent step that a playbook is lowered to. */
  playbook?: Playbook;
}

/** The fields of a step with a body. */
export type BodyField = 'runStep' | 'runSteps';

type Nested<Type extends StepType> = 'runSteps' extends keyof StepSource<Type>
  ? { runStep?: Step; runSteps?: Step[] }
  : unknown;

/** A step as it is run. */
export type Step<Type extends StepType = StepType> = {
  [Name in Type]: Omit<StepSource<Name>, BodyField> & Resolved & Nested<Name>;
}[Type];

export const stepTypes = Object.keys(stepRecords) as StepType[];

/** The id of a `runStep` that gives none. */
const LONE_STEP_ID = 'step';

/** The record of a step that may be half written. */
export function recordOf(step: unknown): StepRecord | undefined {
  const type = member(step, 'type');
  return typeof type === 'string' ? (member(stepRecords, type.toLowerCase()) as StepRecord | undefined) : undefined;
}

export function bodyOf(step: unknown): Body | undefined {
  return recordOf(step)?.body ?? undefined;
}

/** Whether a step may stand in `onFailure` or `finally`. */
export function mayCleanUp(step: unknown): boolean {
  return recordOf(step) !== suspend && !bodyOf(step);
}

export function idOf(step: unknown): string {
  return asText(member(step, 'id') ?? LONE_STEP_ID);
}

export function fieldsOf(record: StepRecord): Record<string, Field> {
  return record.schema.properties;
}

/** The steps directly inside a step, each with its path from that step. */
export function innerSteps(step: unknown): { path: Path; step: unknown }[] {
  const [one, many] = [member(step, 'runStep'), member(step, 'runSteps')];
  if (Array.isArray(many)) return many.map((inner, index) => ({ path: ['runSteps', index], step: inner }));
  return isObject(one) ? [{ path: ['runStep'], step: one }] : [];
}

/** One line that says what a step does. */
export function describeStep(step: unknown): string {
  const record = recordOf(step);
  const headline =
    record && (member(step, record.headline) ?? member(step, fieldsOf(record)[record.headline]?.orElse ?? ''));
  const verb = member(step, 'action') ?? member(step, 'method');
  const unit = record?.headline === 'durationMs' ? ' ms' : '';
  const doing = headline === undefined ? '' : `${verb ? `${asText(verb)} ` : ''}${asText(headline)}${unit}`;
  const text = asText(member(step, 'description') ?? doing).trim();
  return text.split('\n', 1)[0]!.slice(0, 200);
}
