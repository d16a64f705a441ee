import { useEffect, type ReactNode } from 'react';
import type { Answer } from '../../src/model/run/events.ts';
import { parentOf } from '../../src/model/run/keys.ts';
import { titleOf } from '../../src/views/labels.ts';
import type { InboxItem } from '../../src/vscode/inbox/protocol.ts';
import { Button } from '../controls.tsx';
import { Refusal } from '../forms/fields.tsx';
import { QuestionCard } from '../run/questions/question-card.tsx';
import { RunServices } from '../run/questions/run-services.tsx';
import { host, useInbox } from './state.ts';

const KINDS = {
  approval: 'Approval',
  interrupted: 'Interrupted',
  bound: 'Loop at its bound',
  permission: 'Permission',
  question: 'Question',
};

/**
 * The focus never lands on a button, where a key that was meant for something else would answer. Nor does it land on a
 * field that is out of sight, which would scroll the start of the question away unread.
 */
function focusOn(item: Element | null): void {
  if (!item) return;
  item.scrollIntoView({ block: 'nearest' });
  const text = item.querySelector<HTMLElement>('.question-text')!;
  const field = text.querySelector<HTMLElement>('input, textarea, select');
  if (field && field.getBoundingClientRect().top < text.getBoundingClientRect().bottom) field.focus();
  else (text.scrollHeight > text.clientHeight ? text : item.querySelector('section')!).focus();
}

function Item({ id, root, runId, workflowId, question, about, reviewable, services }: InboxItem): ReactNode {
  const name = `${workflowId} › ${question.title ?? titleOf(question.key)}`;
  const target = { root, runId, step: question.key };
  const interrupted = question.kind === 'interrupted' && parentOf(question.key)?.round !== undefined;
  const facts = `${interrupted ? 'Unfinished loop' : KINDS[question.kind]} · ${about}`;
  const content = (
    <>
      <strong>{name}</strong>
      <div className="facts">{facts}</div>
    </>
  );
  async function send(answer: Answer): Promise<void> {
    const item = document.getElementById(id);
    const next = item?.nextElementSibling ?? item?.previousElementSibling;
    await host.answer(target, answer);
    next?.querySelector('section')?.focus();
  }
  return (
    <li id={id}>
      <QuestionCard
        runId={runId}
        question={question}
        send={send}
        look={() => host.sinceAsked(target)}
        note={services && <RunServices services={services} open={(url) => void host.openLink(url)} />}
        heading={{ label: `${name}, ${facts}, run ${runId}`, content }}
      >
        {reviewable && <Button icon="diff-multiple" label="Review Changes" onClick={() => void host.review(target)} />}
        <Button label="Show Run" onClick={() => void host.showRun(target)} />
      </QuestionCard>
    </li>
  );
}

export function Inbox(): ReactNode {
  const { list, wanted } = useInbox();
  useEffect(() => {
    if (wanted) focusOn(wanted.id ? document.getElementById(wanted.id) : document.querySelector('li'));
  }, [wanted]);
  return (
    <main aria-busy={!list}>
      <h1>Inbox</h1>
      {list?.errors.map((message) => (
        <Refusal key={message} message={message} />
      ))}
      <p className="facts" role="status">
        {list?.items.length === 0 && list.errors.length === 0 && 'Nothing waits for you.'}
      </p>
      <ul>
        {list?.items.map((item) => (
          <Item key={item.id} {...item} />
        ))}
      </ul>
    </main>
  );
}
