import { asText, member, type Json } from '../../model/json.ts';
import type { OpenQuestion } from '../../model/run/fold-run.ts';
import { isAside, labelOf } from '../../model/run/keys.ts';
import { shortId } from '../../model/run/summary.ts';
import { quoted } from '../../system/shell-word.ts';
import { indented, plain, table } from './text.ts';

function howToAnswer(runId: string, question: OpenQuestion, oneOfMany: boolean): string {
  // The command names the question's own key, so that running it late cannot answer the agent's next question.
  const step = isAside(question.key) ? question.key : oneOfMany && labelOf(question.key);
  const resume = `baton resume ${shortId(runId)}${step ? ` --step ${quoted(step)}` : ''}`;
  if (question.kind === 'permission')
    return table([
      ['Allow:', resume],
      ['Keep allowing:', `${resume} --always`],
      ['Deny:', `${resume} --reject`],
    ]);
  if (question.kind === 'question')
    return table([
      ['Answer:', resume + question.parts.map(({ options }) => ` --answer ${quoted(options[0] ?? '…')}`).join('')],
      ['Decline:', `${resume} --reject`],
    ]);
  if (question.kind === 'bound')
    return table([
      ['Go on:', resume],
      ['Stop, unverified:', `baton loop stop ${shortId(runId)}`],
      ['Cancel the run:', `${resume} --reject`],
    ]);
  if (question.kind === 'interrupted')
    return table([
      ['Run it again:', resume],
      ['Skip it:', `${resume} --skip`],
      ['Cancel the run:', `${resume} --reject`],
    ]);
  const fields = Object.entries(member(question.schema, 'properties') ?? {}) as [string, Json][];
  const shape = fields.map(([name, field]) => `"${name}": <${asText(member(field, 'type') ?? 'value')}>`).join(', ');
  return table([
    ['Approve:', shape ? `${resume} ${quoted(`{${shape}}`)}` : resume],
    ['Reject:', `${resume} --reject`],
  ]);
}

export function questionText(runId: string, question: OpenQuestion, oneOfMany: boolean): string {
  const asked =
    question.kind === 'question'
      ? question.parts.flatMap(({ text, options }) => [text, ...options.map((option) => `  - ${option}`)]).join('\n')
      : question.message;
  const how = howToAnswer(runId, question, oneOfMany);
  return `\n${plain(labelOf(question.key))} asks:\n${indented(asked, '  ')}\n\n${indented(how, '  ')}`;
}
