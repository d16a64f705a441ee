import { useState, type ReactNode } from 'react';
import { choices, type Choice } from '../../src/model/events.ts';
import type { OpenQuestion } from '../../src/model/fold-run.ts';
import { labelOf } from '../../src/model/keys.ts';
import { Button } from '../controls.tsx';
import { host } from '../host.ts';
import { notify } from '../store.ts';
import { QuestionPart } from './question-part.tsx';
import { StatusIcon } from './status.tsx';

const LABELS: Record<Choice, string> = {
  approve: 'Approve',
  reject: 'Reject',
  again: 'Run again',
  skip: 'Skip',
  cancel: 'Give up',
  allow: 'Allow',
  always: 'Allow for this step',
  deny: 'Deny',
  answer: 'Answer',
  decline: 'Decline',
};

export function Question({ runId, question }: { runId: string; question: OpenQuestion }): ReactNode {
  const [answering, setAnswering] = useState(false);
  const parts = question.kind === 'question' ? question.parts : [];
  const [texts, setTexts] = useState(() => parts.map(() => ''));
  const complete = texts.every((text) => text.trim() !== '');
  const step = labelOf(question.key);
  async function answer(choice: Choice): Promise<void> {
    setAnswering(true);
    await host.answer(runId, question.key, { choice, texts: choice === 'answer' ? texts : undefined }).catch(notify);
    setAnswering(false);
  }
  return (
    <section className="question" data-kind={question.kind} aria-label={`${step} is waiting for you`}>
      <StatusIcon status="suspended" />
      <div className="question-text">
        <strong>{step} is waiting for you</strong>
        {parts.length === 0 && <p>{question.message}</p>}
        {parts.map((part, index) => (
          <QuestionPart
            key={index}
            {...part}
            answer={texts[index]!}
            change={(text) => setTexts(texts.with(index, text))}
            submit={() => void (complete && !answering && answer('answer'))}
          />
        ))}
      </div>
      <div className="actions">
        {choices[question.kind].map((choice, index) => (
          <Button
            key={choice}
            label={LABELS[choice]}
            look={index === 0 ? 'primary' : 'secondary'}
            disabled={answering || (choice === 'answer' && !complete)}
            onClick={() => void answer(choice)}
          />
        ))}
      </div>
    </section>
  );
}
