import { useEffect, useRef, type ReactNode } from 'react';
import { choices, type Answer, type Choice } from '../../../src/model/run/events.ts';
import type { OpenQuestion } from '../../../src/model/run/fold-run.ts';
import { answerForm, rejectionFields, type AnswerField } from '../../../src/model/workflow/answer-schema.ts';
import { titleOf } from '../../../src/views/labels.ts';
import { Button, ignoreHeldEnter } from '../../controls.tsx';
import { Fields, Refusal } from '../../forms/fields.tsx';
import { useForm } from '../../forms/use-form.ts';
import { StatusIcon } from '../status.tsx';
import { ChangedSince, type Look } from './changed-since.tsx';
import { hasFeedback, withFeedbackNote } from './feedback.ts';
import { MoreBelow } from './more-below.tsx';
import { Permission } from './permission.tsx';
import { answerIn, QuestionPart } from './question-part.tsx';
import { useSteady } from './use-steady.ts';
import './question.css';

const LABELS: Record<Choice, string> = {
  approve: 'Approve',
  reject: 'Reject',
  again: 'Run again',
  skip: 'Skip',
  cancel: 'Give up',
  continue: 'Go on',
  stop: 'Stop unverified',
  allow: 'Allow',
  always: 'Allow for this step',
  deny: 'Deny',
  answer: 'Answer',
  decline: 'Decline',
};

interface CardProps {
  runId: string;
  question: OpenQuestion;
  /** What the step is called, if not by its key. */
  name?: string;
  send: (answer: Answer) => Promise<void>;
  look: Look;
  /** Left out, the card names only its step. */
  heading?: { label: string; content: ReactNode };
  /** What stands below the message. */
  note?: ReactNode;
  /** More buttons, after the answers. */
  children?: ReactNode;
}

const NO_FIELDS: AnswerField[] = [];

/** An open question, with the controls to answer it. The canvas and the Inbox both show it. */
export function QuestionCard({ runId, question, name, send, look, heading, note, children }: CardProps): ReactNode {
  const card = useRef<HTMLElement>(null);
  const actions = useRef<HTMLDivElement>(null);
  const { steady, isSteady } = useSteady(actions);
  const asked = question.kind === 'approval' && question.schema ? answerForm(question.schema) : undefined;
  const form = useForm(withFeedbackNote(asked?.fields ?? NO_FIELDS, question), card, `${runId} ${question.key}`);
  const rejects = hasFeedback(question, form.texts);
  const rejection = rejectionFields(question);
  const parts = question.kind === 'question' ? question.parts : [];
  const texts = parts.map((_, index) => form.texts.get(String(index)) ?? '');
  const answers = parts.flatMap((part, index) =>
    [answerIn(texts[index]!, part)].filter((given) => given !== undefined),
  );
  const complete = answers.length === parts.length;
  const mayScroll = question.kind === 'permission' || question.message.length > 80 || question.message.includes('\n');
  const waits = `${name ?? question.title ?? titleOf(question.key)} is waiting for you`;

  // A refusal stands at the end of the question, which may be out of sight.
  useEffect(() => void card.current?.querySelector('.refusal')?.scrollIntoView({ block: 'nearest' }), [form.error]);

  function answer(choice: Choice): void {
    if (choice === 'approve' && asked)
      void form.submit((values) => send({ choice, data: { ...asked.given, ...values } }));
    else if (choice === 'reject' && rejection.length > 0) void form.submit((data) => send({ choice, data }), rejection);
    else void form.send(() => send({ choice, data: choice === 'answer' ? answers : undefined }));
  }

  /** Enter goes where the focus is, so a card that the person has typed in takes it even as it moves. */
  function enter(choice: Choice): void {
    if (form.texts.size > 0 || isSteady()) answer(choice);
  }

  return (
    <section
      ref={card}
      className="question"
      data-kind={question.kind}
      aria-label={heading?.label ?? waits}
      tabIndex={-1}
      onKeyDownCapture={ignoreHeldEnter}
    >
      <StatusIcon status="suspended" />
      <div className="question-text" tabIndex={mayScroll ? 0 : -1}>
        {heading?.content ?? <strong>{waits}</strong>}
        {question.kind === 'permission' ? (
          <Permission question={question} />
        ) : (
          parts.length === 0 && <p>{question.message}</p>
        )}
        {note}
        <ChangedSince id={`${runId} ${question.key}`} look={look} />
        {parts.map((part, index) => (
          <QuestionPart
            key={index}
            {...part}
            draft={texts[index]!}
            change={(text) => form.change(String(index), text)}
            submit={() => complete && enter('answer')}
          />
        ))}
        {form.fields.length > 0 && <Fields form={form} submit={() => enter(rejects ? 'reject' : 'approve')} />}
        <Refusal message={form.error} />
        <MoreBelow />
      </div>
      <div ref={actions} className="actions">
        {choices[question.kind].map((choice, index) => (
          <Button
            key={choice}
            label={choice === 'stop' && 'of' in question ? 'Stop repeating' : LABELS[choice]}
            look={(rejects ? choice === 'reject' : index === 0) ? 'primary' : 'secondary'}
            disabled={form.busy || (choice === 'answer' && !complete)}
            resting={!steady}
            once
            onClick={() => isSteady() && answer(choice)}
          />
        ))}
        {children}
      </div>
    </section>
  );
}
