import type { AssistantMessage } from '@opencode-ai/sdk/v2/client';
import { BatonError, messageOf } from '../../model/errors.ts';

interface ErrorBody {
  name?: string;
  data?: { message?: string; path?: string; issues?: { path?: string[]; message: string }[] };
}

function describeBody({ name, data }: ErrorBody): string {
  const issues = data?.issues?.map((issue) => [issue.path?.join('.'), issue.message].filter(Boolean).join(': '));
  const detail = issues?.join('; ') || data?.message || name;
  return name?.startsWith('Config')
    ? `OpenCode's configuration is not valid${data?.path ? ` in ${data.path}` : ''}: ${detail}`
    : `OpenCode failed: ${detail}`;
}

/** The data of a reply. The client reports failures, those of the network too, as values. */
export async function dataOf<Data>(call: Promise<{ data?: Data; error?: unknown }>): Promise<Data> {
  const { data, error } = await call;
  if (error === undefined) return data as Data;
  throw new BatonError(
    'opencode-request',
    error instanceof Error ? `OpenCode did not answer: ${messageOf(error)}` : describeBody(error as ErrorBody),
  );
}

export const CUT_OFF =
  'The answer was cut off at the model\'s output limit. Ask for less, raise the step\'s "maxTokens", or use another model.';
export const REFUSED = 'The model refused to answer: its content filter stopped it.';

export function describeSessionError(error: NonNullable<AssistantMessage['error']>, model = 'the model'): string {
  const login = ' Check the key, or run "opencode auth login".';
  switch (error.name) {
    case 'APIError': {
      const { statusCode, message } = error.data;
      const what = statusCode === undefined ? 'failed' : `answered ${statusCode}`;
      return `The provider of ${model} ${what}: ${message.replace(/\.?$/, '.')}${statusCode === 401 ? login : ''}`;
    }
    case 'ProviderAuthError':
      return `OpenCode is not signed in to ${error.data.providerID}: ${error.data.message}${login}`;
    case 'MessageOutputLengthError':
      return CUT_OFF;
    case 'ContentFilterError':
      return REFUSED;
    case 'MessageAbortedError':
      return 'The session was stopped before it answered.';
    default:
      return describeBody(error);
  }
}
