import type { ReactNode } from 'react';
import { asksAboutChanges } from '../../../src/model/run/events.ts';
import type { OpenQuestion } from '../../../src/model/run/fold-run.ts';
import { stepKeyOf } from '../../../src/model/run/keys.ts';
import { titleOf } from '../../../src/views/labels.ts';
import { Button } from '../../controls.tsx';
import { host } from '../../host.ts';
import { notify } from '../../store.ts';
import { runTree } from '../follow.ts';
import { useRun } from '../run-store.ts';
import { QuestionCard } from './question-card.tsx';
import { RunServices } from './run-services.tsx';

export function Question({ runId, question }: { runId: string; question: OpenQuestion }): ReactNode {
  const reviewable = useRun(({ facts }) => facts?.reviewable);
  const services = useRun((run) => run.services);
  const step = runTree().at(stepKeyOf(question.key));
  return (
    <QuestionCard
      key={runId}
      runId={runId}
      question={question}
      name={step?.detail?.call?.label ?? titleOf(question.key, runTree())}
      send={(answer) => host.answer(runId, question.key, answer)}
      look={() => host.sinceAsked(runId, question.key)}
      note={
        question.kind === 'approval' && (
          <RunServices services={services} open={(url) => void host.openLink(url).catch(notify)} />
        )
      }
    >
      {reviewable && asksAboutChanges(question) && (
        <Button icon="diff-multiple" label="Review Changes" onClick={() => void host.review(runId)} />
      )}
    </QuestionCard>
  );
}
