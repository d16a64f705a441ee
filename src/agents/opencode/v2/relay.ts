import type { FormField, OpenCodeClient, OpenCodeEvent } from '@opencode/client';
import type { QuestionPart } from '../../../model/run/events.ts';
import type { Observer, PermissionRequest, Verdict } from '../../backend.ts';
import { optionsIn } from '../common/messages.ts';
import { OpenRequests } from '../common/open-requests.ts';
import { commandOf, ToolCalls } from '../common/tool-calls.ts';

const optionsOf = (field: FormField): { value: string; label: string }[] => ('options' in field && field.options) || [];

function questionOf(field: FormField): QuestionPart {
  return {
    text: field.description ?? field.title ?? field.key,
    ...(field.type === 'boolean' ? { options: ['yes', 'no'] } : optionsIn(optionsOf(field))),
    ...(field.type === 'multiselect' && { multiple: true }),
  };
}

function valueOf(field: FormField, chosen: string[]): string | number | boolean | string[] {
  const [answer = ''] = chosen;
  if (field.type === 'boolean') return answer === 'yes';
  if (field.type === 'number' || field.type === 'integer') return Number(answer);
  const valueFor = (text: string): string => optionsOf(field).find(({ label }) => label === text)?.value ?? text;
  return field.type === 'multiselect' ? chosen.map(valueFor) : valueFor(answer);
}

/** The resources also have the file that a patch moves another to. */
function editOf(resources: string[], files: { patch?: string }[] = []): PermissionRequest['edit'] {
  const diff = files.map(({ patch = '' }) => patch).join('');
  return diff && resources.length > 0 ? { files: resources, diff } : undefined;
}

/** Puts requests to the observer. The reply is never "always", which OpenCode would save for the whole project. */
export function requestRelay(client: OpenCodeClient, observer: Observer): (event: OpenCodeEvent) => Promise<void> {
  const open = new OpenRequests();
  const calls = new ToolCalls();
  const tools = new Map<string, string>();

  return async ({ type, data }) => {
    switch (type) {
      case 'session.tool.input.started':
        return void tools.set(data.id, data.name);
      case 'session.tool.called':
        return calls.add(data.assistantMessageID, data.id, { tool: tools.get(data.id) ?? 'tool', args: data.input });
      case 'permission.asked': {
        const { id: requestID, sessionID, action, resources, source, metadata } = data;
        const judge = async (settled: AbortSignal): Promise<Verdict> => {
          const call = source && (await calls.get(source.messageID, source.id));
          const edit = action === 'edit' ? editOf(resources, metadata?.files as { patch?: string }[]) : undefined;
          const request = { permission: action, patterns: resources, call, edit, command: commandOf(call) };
          return observer.permit(request, settled);
        };
        return open.decide(data, judge, (verdict) => {
          const reply = verdict.allow
            ? { decision: 'once' as const }
            : { decision: 'reject' as const, message: verdict.reason };
          // It may have gone just now: answered in the chat, or refused along with another of its session.
          return client.permission.reply({ sessionID, requestID, ...reply }).catch(() => {});
        });
      }
      case 'form.created': {
        const { id: formID, sessionID } = data.form;
        const fields = data.form.fields as FormField[];
        const settled = open.track(formID);
        const answers = await observer.answer(fields.map(questionOf), settled);
        if (settled.aborted) return;
        const answer = Object.fromEntries(fields.map((field, at) => [field.key, valueOf(field, answers[at] ?? [])]));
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
