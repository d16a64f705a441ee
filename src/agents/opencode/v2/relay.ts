import type { FormField, OpenCodeClient, OpenCodeEvent } from '@opencode/client';
import type { Observer, Question } from '../../backend.ts';
import { OpenRequests } from '../common/open-requests.ts';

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

/** Puts requests to the observer. The reply is never "always", which OpenCode would save for the whole project. */
export function requestRelay(client: OpenCodeClient, observer: Observer): (event: OpenCodeEvent) => Promise<void> {
  const open = new OpenRequests();

  return async ({ type, data }) => {
    switch (type) {
      case 'permission.asked': {
        const { id: requestID, sessionID, action, resources } = data;
        const settled = open.track(requestID);
        const verdict = await observer.permit({ permission: action, patterns: resources }, settled);
        if (settled.aborted) return;
        const reply = verdict.allow
          ? { decision: 'once' as const }
          : { decision: 'reject' as const, message: verdict.reason };
        // It may have gone just now: answered in the chat, or refused along with another of its session.
        return client.permission.reply({ sessionID, requestID, ...reply }).catch(() => {});
      }
      case 'form.created': {
        const { id: formID, sessionID } = data.form;
        const fields = data.form.fields as FormField[];
        const settled = open.track(formID);
        const answers = await observer.answer(fields.map(questionOf), settled);
        if (settled.aborted) return;
        const answer = Object.fromEntries(fields.map((field, at) => [field.key, valueOf(field, answers[at] ?? '')]));
        // An MCP server's form may not take the answer, and would then wait for ever.
        return client.session.form
          .reply({ sessionID, formID, answer })
          .catch(() => client.session.form.cancel({ sessionID, formID }))
          .catch(() => {});
      }
      case 'permission.replied':
        return open.settle(data.requestID);
      case 'form.replied':
      case 'form.cancelled':
        return open.settle(data.id);
    }
  };
}
