import type { ReactNode } from 'react';
import type { OpenQuestion } from '../../src/model/fold-run.ts';
import { Button } from '../controls.tsx';
import { host } from '../host.ts';
import { QuestionCard } from './question-card.tsx';
import { useRun } from './run-store.ts';

export function Question({ runId, question }: { runId: string; question: OpenQuestion }): ReactNode {
  const reviewable = useRun(({ facts }) => facts?.reviewable);
  return (
    <QuestionCard
      key={runId}
      runId={runId}
      question={question}
      send={(answer) => host.answer(runId, question.key, answer)}
    >
      {reviewable && question.kind === 'approval' && (
        <Button icon="diff-multiple" label="Review Changes" onClick={() => void host.review(runId)} />
      )}
    </QuestionCard>
  );
}
