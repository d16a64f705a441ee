import type { FormField, OpenCodeClient, OpenCodeEvent } from '@opencode/client';
import type { Observer, Question } from '../backend.ts';

const optionsOf = (field: FormField): { value: string; label: string }[] => ('options' in field && field.options) || [];

function questionOf(field: FormField): Question {
  const options = field.type === 'boolean' ? ['yes', 'no'] : optionsOf(field).map(({ label }) => label);
  return { text: field.description ?? field.title ?? field.key, options };
}

function valueOf(field: FormField, answer: string): string | number | boolean | string[] {
  if (field.type === 'boolean') return answer === 'yes';
  if (field.type === 'number' || field.type === 'integer') return Number(answer);
  const value = optionsOf(field).find(({ label }) => label === answer)?.value ?? answer;
  return field.type === 'multiselect' ? [value] : value;
}

/** Puts a request to the observer. The reply is never "always", which OpenCode would save for the whole project. */
export async function relayRequest(client: OpenCodeClient, event: OpenCodeEvent, observer: Observer): Promise<void> {
  if (event.type === 'permission.asked') {
    const { id: requestID, sessionID, action, resources } = event.data;
    const verdict = await observer.permit({ permission: action, patterns: resources });
    const reply = verdict.allow
      ? { decision: 'once' as const }
      : { decision: 'reject' as const, message: verdict.reason };
    // It may be gone: answered in the chat, or refused along with another of its session.
    await client.permission.reply({ sessionID, requestID, ...reply }).catch(() => {});
  } else if (event.type === 'form.created') {
    const { id: formID, sessionID } = event.data.form;
    const fields = event.data.form.fields as FormField[];
    const answers = await observer.answer(fields.map(questionOf));
    const answer = Object.fromEntries(fields.map((field, at) => [field.key, valueOf(field, answers[at] ?? '')]));
    // An MCP server's form may not take the answer, and would then wait for ever.
    await client.session.form
      .reply({ sessionID, formID, answer })
      .catch(() => client.session.form.cancel({ sessionID, formID }))
      .catch(() => {});
  }
}
