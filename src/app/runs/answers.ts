import { mismatches } from '../../language/check/json-schema.ts';
import { BatonError, offer } from '../../model/errors.ts';
import { asText, isObject, type Json, type JsonObject } from '../../model/json.ts';
import { choices, type Answer, type Choice, type Question, type QuestionPart } from '../../model/run/events.ts';
import type { OpenQuestion, RunState } from '../../model/run/fold-run.ts';
import { interruptedKey, isAside, isKey, isOfOnWait, labelOf, stepIdOf, type Key } from '../../model/run/keys.ts';
import { rejectionSchema, wantsFeedback } from '../../model/workflow/answer-schema.ts';
import { askerOf } from '../../views/labels.ts';
import type { ResumeRequest } from '../api.ts';
import { isNamed } from './state-cache.ts';

type Asked = Question & { key: Key };

export interface Reply {
  key: Key;
  output: Answer;
}

function choiceFor(question: Asked, choice: Choice | undefined): Choice {
  const allowed: readonly Choice[] = choices[question.kind];
  if (choice === undefined || choice === 'approve') return allowed[0]!;
  if (choice === 'reject') return allowed.at(-1)!;
  if (allowed.includes(choice)) return choice;
  throw new BatonError('bad-answer', `"${askerOf(question)}" takes one of these answers: ${allowed.join(', ')}.`);
}

/** Several options may come as a list, or as one text with commas between them. */
function answerTo({ options, multiple }: QuestionPart, given: Json): string | string[] {
  if (!multiple) return asText(given);
  if (Array.isArray(given)) return given.map(asText);
  const text = asText(given);
  const pieces = text.split(',').map((piece) => piece.trim());
  return !options.includes(text) && pieces.every((piece) => options.includes(piece)) ? pieces : [text];
}

function schemaFor(question: Question, choice: Choice): JsonObject | undefined {
  if (question.kind !== 'approval' || !question.schema) return undefined;
  if (choice === 'approve') return question.schema;
  return question.goesOn && rejectionSchema(question.schema);
}

/** `feedback` is short for a rejection that carries it. Where nothing would read it, it must not cancel the run. */
function spelledOut(question: Asked, request: ResumeRequest): ResumeRequest {
  const { feedback, choice = 'reject', data = {} } = request;
  if (feedback === undefined) return request;
  if (!wantsFeedback(question))
    throw new BatonError(
      'bad-answer',
      `"${askerOf(question)}" takes no feedback: that needs an approval with "onReject: continue" and a text "feedback" in its "resumeSchema". The run still waits.`,
    );
  return { choice, data: isObject(data) ? { ...data, feedback } : data };
}

export async function replyTo(question: Asked, request: ResumeRequest): Promise<Reply> {
  const { choice: wish, data } = spelledOut(question, request);
  const choice = choiceFor(question, wish);
  if (question.kind === 'question' && choice === 'answer') {
    const { parts } = question;
    const listed = Array.isArray(data) ? data : data === undefined ? [] : [data];
    const given = parts.length === 1 && parts[0]!.multiple && listed.length > 1 ? [listed] : listed;
    if (given.length === parts.length)
      return { key: question.key, output: { choice, data: parts.map((part, at) => answerTo(part, given[at]!)) } };
    const example = JSON.stringify(question.parts.map(({ options }) => options[0] ?? 'your answer'));
    throw new BatonError(
      'bad-answer',
      `"${askerOf(question)}" needs one answer for each question, such as '${example}'.`,
    );
  }
  const schema = schemaFor(question, choice);
  const faults = schema ? await mismatches(schema, data ?? {}) : [];
  if (faults.length === 0) return { key: question.key, output: { choice, ...(data !== undefined && { data }) } };
  throw new BatonError(
    'bad-answer',
    `The answer does not fit "${askerOf(question)}": ${faults.join('; ')}. The run still waits.`,
  );
}

/** The questions that a run with no process may ask about the tries that it had under way. */
function comingQuestions(state: RunState): Asked[] {
  return [...state.steps.values()].flatMap(({ key, status, tries }) => {
    if (isOfOnWait(key)) return [];
    const last = tries.at(-1);
    const atWork = status === 'running' || (status === 'suspended' && last && !state.questions.has(last.key));
    return atWork && last && (last.outcome ? status === 'running' && last.outcome.status === 'failed' : true)
      ? [{ kind: 'interrupted', message: '', key: interruptedKey(last.key) }]
      : [];
  });
}

/** The questions that `step` may stand for: by key or label, or else by id, or else by the label of a script's call. */
export function questionsNamed<Each extends Asked>(questions: Each[], step: string | undefined): Each[] {
  if (step === undefined) return questions;
  const ways = [
    ({ key }: Each): boolean => isNamed(key, step),
    ({ key }: Each): boolean => stepIdOf(key) === step,
    ({ title }: Each): boolean => title === step,
  ];
  return ways.map((way) => questions.filter(way)).find(({ length }) => length > 0) ?? [];
}

function requireAskedBy(givenAt: number, question: OpenQuestion | undefined): void {
  // A time that is still to come is that of another clock.
  if (question && question.askedAt > givenAt && question.askedAt <= Date.now())
    throw new BatonError(
      'not-waiting',
      `"${askerOf(question)}" asked its question only after this answer was given, and still waits. Read it first.`,
    );
}

/**
 * The signals that a request to resume stands for. A bare request deals with interrupted steps first, and then passes no
 * approval, since the person may not have seen one. It is empty for a run that needs only a process.
 */
export async function repliesFor(state: RunState, stranded: boolean, request: ResumeRequest): Promise<Reply[]> {
  const { step, choice, givenAt = Infinity } = request;
  const data = request.data ?? request.feedback;
  const open = [...state.questions.values()];
  const all: Asked[] = stranded ? [...open.filter(({ key }) => !isAside(key)), ...comingQuestions(state)] : open;
  const labels = (questions: Asked[]): string[] => questions.map(({ key }) => labelOf(key));
  const meant = questionsNamed(all, step);
  if (step !== undefined && meant.length === 0) {
    // A key was copied and not misspelt, so another name would only lead to a question that has not been read.
    const hint = isKey(step) ? '' : offer(step, all.map(askerOf));
    throw new BatonError('not-waiting', `"${step}" is not waiting for an answer.${hint}`);
  }
  const interrupted = meant.filter(({ kind }) => kind === 'interrupted');
  const others = meant.filter(({ kind }) => kind !== 'interrupted');
  const forOthers = others.length > 0 && (interrupted.length === 0 || data !== undefined || choice === 'approve');
  // Several requests of one step have one name, so they are answered in order.
  if (new Set(labels(others)).size === 1) others.splice(1);
  if (forOthers && others.length > 1)
    throw new BatonError(
      'ambiguous-step',
      `Several steps are waiting: ${others.map(askerOf).join(', ')}. Name one with --step.`,
    );
  if (meant.length === 0 && !stranded)
    throw new BatonError('not-waiting', 'This run is under way, and is not waiting for an answer.');
  if (meant.length === 0 && (data !== undefined || choice === 'reject'))
    throw new BatonError(
      'not-waiting',
      'This run is not waiting for an answer. It lost its process: resume it with no answer, or cancel it.',
    );
  if (forOthers) requireAskedBy(givenAt, state.questions.get(others[0]!.key));
  return Promise.all((forOthers ? others : interrupted).map((question) => replyTo(question, request)));
}

/** Whether a reply lets the run go on. */
export const isConsent = ({ output }: Reply): boolean =>
  !Object.values(choices).some((offered) => offered.at(-1) === output.choice);

export function refusalOf(question: OpenQuestion): Reply {
  return { key: question.key, output: { choice: choiceFor(question, 'reject') } };
}
