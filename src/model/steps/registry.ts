import type { Static } from '@sinclair/typebox';
import { asText, isObject, member, type Json, type Path } from '../json.ts';
import type { Playbook } from '../workflow/playbook-prompt.ts';
import { agent } from './agent.ts';
import { branch } from './branch.ts';
import type { Field } from './fields.ts';
import { loop } from './loop.ts';
import { merge } from './merge.ts';
import type { Body, StepKind, StepRecord } from './record.ts';
import { repeat } from './repeat.ts';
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
  repeat,
  branch,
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
export type BodyField = 'runStep' | 'runSteps' | 'cases';

type Nested<Type extends StepType> = 'runSteps' extends keyof StepSource<Type>
  ? { runStep?: Step; runSteps?: Step[] }
  : Type extends 'branch'
    ? { cases: { id: string; when?: string; runSteps?: Step[] }[] }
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

/** Whether a step may stand in `onFailure`, `finally` or `onWait`. */
export function mayCleanUp(step: unknown): boolean {
  return recordOf(step) !== suspend && !bodyOf(step);
}

export function idOf(step: unknown): string {
  return asText(member(step, 'id') ?? LONE_STEP_ID);
}

export function fieldsOf(record: StepRecord): Record<string, Field> {
  return record.schema.properties;
}

/** A step, which may be half written, with its path from the step that holds it. */
interface HeldStep {
  path: Path;
  step: unknown;
}

/** A list of steps that wait for and read each other, and whose ids differ. It may be empty, or not yet written. */
export interface HeldList {
  /** From the step that holds it: `['runSteps']`, also for a lone `runStep`, or `['cases', 1, 'runSteps']`. */
  path: Path;
  /** Of its case, where it is one. In a key, that stands between the branch's id and a step's. */
  caseId?: string;
  steps: HeldStep[];
}

/** The lists directly inside a step: one for each case of a branch, and otherwise one at most. */
export function innerLists(step: unknown): HeldList[] {
  const cases = member(step, 'cases');
  if (Array.isArray(cases))
    return cases.map((each, index) => ({
      path: ['cases', index, 'runSteps'],
      caseId: asText(member(each, 'id') ?? ''),
      steps: heldBy(each).map((held) => ({ ...held, path: ['cases', index, ...held.path] })),
    }));
  const steps = heldBy(step);
  return steps.length > 0 || (bodyOf(step) && recordOf(step) !== branch) ? [{ path: ['runSteps'], steps }] : [];
}

/** The steps directly inside a step, of all its lists. */
export function innerSteps(step: unknown): HeldStep[] {
  return innerLists(step).flatMap(({ steps }) => steps);
}

/** The path of the step that holds what is at `path`, for each such step, outermost first. */
export function holdersOf(path: Path): Path[] {
  return path.flatMap((name, depth) =>
    name === 'runStep' || name === 'runSteps' ? [path.slice(0, path[depth - 2] === 'cases' ? depth - 2 : depth)] : [],
  );
}

function heldBy(step: unknown): HeldStep[] {
  const [one, many] = [member(step, 'runStep'), member(step, 'runSteps')];
  if (Array.isArray(many)) return many.map((inner, index) => ({ path: ['runSteps', index], step: inner }));
  return isObject(one) ? [{ path: ['runStep'], step: one }] : [];
}

function headlineOf(step: unknown, record: StepRecord): Json | undefined {
  if (record === branch)
    return innerLists(step)
      .flatMap(({ caseId }) => caseId ?? [])
      .join(' | ');
  const value = member(step, record.headline) ?? member(step, fieldsOf(record)[record.headline]?.orElse ?? '');
  if (record !== repeat) return value;
  const max = member(step, 'max');
  return value === undefined ? max && `${asText(max)} times` : `until ${asText(value)}`;
}

/** One line that says what a step does. */
export function describeStep(step: unknown): string {
  const record = recordOf(step);
  const headline = record && headlineOf(step, record);
  const verb = member(step, 'action') ?? member(step, 'method');
  const unit = record?.headline === 'durationMs' && /[\d}]$/.test(asText(headline ?? '')) ? ' ms' : '';
  const what = record?.headline === 'items' && isObject(headline) ? Object.keys(headline).join(' × ') : headline;
  const doing = what === undefined ? '' : `${verb ? `${asText(verb)} ` : ''}${asText(what)}${unit}`;
  const text = asText(member(step, 'description') ?? doing).trim();
  return text.split('\n', 1)[0]!.slice(0, 200);
}

/** All the outputs that a type has of its own, with their meanings. */
export function readableOutputs(
  record: Pick<StepRecord, 'outputs' | 'derivedOutputs'> | undefined,
): Record<string, string> {
  return { ...record?.outputs, ...record?.derivedOutputs };
}

export const isService = (step: Step): boolean => step.type === 'shell' && step.background === true;
