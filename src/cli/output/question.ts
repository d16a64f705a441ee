import type { ShownQuestion } from '../../app/runs/shown-questions.ts';
import { asText, member, type Json } from '../../model/json.ts';
import type { Question, QuestionPart } from '../../model/run/events.ts';
import { labelOf } from '../../model/run/keys.ts';
import { sinceAskedText } from '../../model/run/since-asked.ts';
import { shortId } from '../../model/run/summary.ts';
import { wantsFeedback } from '../../model/workflow/answer-schema.ts';
import { quoted } from '../../system/shell-word.ts';
import { askerOf } from '../../views/labels.ts';
import { indented, plain, table } from './text.ts';

function howToAnswer(runId: string, question: ShownQuestion): string {
  // Run late or twice, the command must not answer the next question. Only an approval's step asks just one.
  const step = question.kind === 'approval' ? labelOf(question.key) : question.key;
  const resume = `baton resume ${shortId(runId)} --step ${quoted(step)}`;
  const agree = question.sinceAsked?.branch ? `${resume} --anyway` : resume;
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
      ['Go on:', agree],
      question.of === 'repeat'
        ? ['Stop repeating:', `${agree} --stop`]
        : ['Stop, unverified:', `baton loop stop ${shortId(runId)}`],
      ['Cancel the run:', `${resume} --reject`],
    ]);
  if (question.kind === 'interrupted')
    return table([
      ['Run it again:', agree],
      ['Skip it:', `${agree} --skip`],
      ['Cancel the run:', `${resume} --reject`],
    ]);
  const sendsBack = wantsFeedback(question);
  const all = Object.entries(member(question.schema, 'properties') ?? {}) as [string, Json][];
  const fields = all.filter(([name]) => !sendsBack || name !== 'feedback');
  const shape = fields.map(([name, field]) => `"${name}": <${asText(member(field, 'type') ?? 'value')}>`).join(', ');
  return table([
    ['Approve:', shape ? `${agree} ${quoted(`{${shape}}`)}` : agree],
    ['Reject:', sendsBack ? `${resume} --feedback ${quoted('What to change')}` : `${resume} --reject`],
  ]);
}

/** Each option of a part on a line, with its description. */
export function optionLines({ options, descriptions }: QuestionPart): string[] {
  return options.map((option, at) => (descriptions?.[at] ? `${option}: ${descriptions[at]}` : option));
}

export const partText = ({ text, multiple }: QuestionPart): string => (multiple ? `${text} (one or more)` : text);

/** All that a person should read before they answer. */
export function askedText(question: Question): string {
  if (question.kind === 'question')
    return question.parts
      .flatMap((part) => [partText(part), ...optionLines(part).map((line) => `  - ${line}`)])
      .join('\n');
  if (question.kind !== 'permission') return question.message;
  const covers = question.covers && `\n"Keep allowing" covers ${question.covers}, until the step ends.`;
  return [question.message, question.diff?.trimEnd(), covers].filter(Boolean).join('\n');
}

export function questionText(runId: string, question: ShownQuestion): string {
  const asked = askedText(question);
  const how = howToAnswer(runId, question);
  const parts = [asked, ...(question.sinceAsked ? [sinceAskedText(question.sinceAsked)] : []), how];
  return `\n${plain(askerOf(question))} asks:\n${parts.map((part) => indented(part, '  ')).join('\n\n')}`;
}
