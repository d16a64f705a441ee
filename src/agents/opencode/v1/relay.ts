import { isAbsolute } from 'node:path';
import type { OpencodeClient } from '@opencode-ai/sdk/v2/client';
import type { Observer, PermissionRequest, Verdict } from '../../backend.ts';
import { optionsIn } from '../common/messages.ts';
import { OpenRequests } from '../common/open-requests.ts';
import { commandOf, ToolCalls } from '../common/tool-calls.ts';
import type { ServerEvent } from './event-feed.ts';

interface Metadata {
  command?: unknown;
  diff?: unknown;
  filepath?: string;
  /** Of a patch. */
  files?: { filePath: string; movePath?: string }[];
}

/** The patterns count from the top of the repository, or of the disk, so they do not serve as names. */
function editOf({ diff, filepath = '', files }: Metadata): PermissionRequest['edit'] {
  const paths = files?.flatMap(({ filePath, movePath }) => [filePath, movePath ?? []].flat()) ?? [filepath];
  return typeof diff === 'string' && paths.length > 0 && paths.every(isAbsolute) ? { files: paths, diff } : undefined;
}

/** Puts requests to the observer. The reply is never "always", which would reach other sessions too. */
export function requestRelay(client: OpencodeClient, observer: Observer): (event: ServerEvent) => Promise<void> {
  const open = new OpenRequests();
  const calls = new ToolCalls();

  return async (event) => {
    switch (event.type) {
      case 'message.part.updated': {
        const { part } = event.properties;
        if (part.type === 'tool' && part.state.status === 'running')
          calls.add(part.messageID, part.callID, { tool: part.tool, args: part.state.input });
        return;
      }
      case 'permission.asked': {
        const { id: requestID, permission, patterns, tool } = event.properties;
        const metadata = event.properties.metadata as Metadata;
        const judge = async (settled: AbortSignal): Promise<Verdict> => {
          const call = tool && (await calls.get(tool.messageID, tool.callID));
          const edit = permission === 'edit' ? editOf(metadata) : undefined;
          const request = { permission, patterns, call, edit, command: commandOf(call, metadata.command) };
          return observer.permit(request, settled);
        };
        return open.decide(event.properties, judge, (verdict) =>
          client.permission.reply(
            verdict.allow ? { requestID, reply: 'once' } : { requestID, reply: 'reject', message: verdict.reason },
          ),
        );
      }
      case 'question.asked': {
        const { id: requestID, questions } = event.properties;
        const settled = open.track(requestID);
        const answers = await observer.answer(
          questions.map(({ question, options, multiple }) => ({
            text: question,
            ...optionsIn(options),
            ...(multiple && { multiple }),
          })),
          settled,
        );
        if (!settled.aborted) await client.question.reply({ requestID, answers });
        return;
      }
      case 'permission.replied':
      case 'question.replied':
      case 'question.rejected':
        open.settle(event.properties.requestID);
    }
  };
}
