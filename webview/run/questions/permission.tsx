import type { ReactNode } from 'react';
import type { Aside } from '../../../src/model/run/events.ts';
import { splitPermission } from '../../../src/views/permission-text.ts';
import { Diff } from '../output/diff.tsx';

/** What an agent wants to do, whole, and what a grant of it would cover. */
export function Permission({ question }: { question: Extract<Aside, { kind: 'permission' }> }): ReactNode {
  const { message, diff, covers } = question;
  const { sentence, code } = splitPermission(message);
  return (
    <div className="permission">
      <p>{sentence}</p>
      {code && <pre>{code}</pre>}
      {diff && <Diff text={diff} />}
      {covers && <p className="covers">“Allow for this step” covers {covers}.</p>}
    </div>
  );
}
