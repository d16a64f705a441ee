import type { AssistantMessage } from '@opencode-ai/sdk/v2/client';
import { BatonError, messageOf } from '../../../model/errors.ts';
import { CUT_OFF, isSetupRefusal, providerFailure, REFUSED, SIGN_IN, STOPPED } from '../common/messages.ts';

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
    (error as ErrorBody).name?.startsWith('Config') ? 'opencode-config' : 'opencode-request',
    error instanceof Error ? `OpenCode did not answer: ${messageOf(error)}` : describeBody(error as ErrorBody),
  );
}

type SessionError = NonNullable<AssistantMessage['error']>;

export function isSetupError(error: SessionError | undefined): boolean {
  if (error?.name === 'APIError') return isSetupRefusal(error.data.statusCode, error.data.message);
  return (
    error?.name === 'ProviderAuthError' ||
    (error?.name === 'UnknownError' && isSetupRefusal(undefined, error.data.message))
  );
}

export function describeSessionError(error: SessionError, model = 'the model'): string {
  switch (error.name) {
    case 'APIError':
      return providerFailure(model, error.data.statusCode, error.data.message);
    case 'ProviderAuthError':
      return `OpenCode is not signed in to ${error.data.providerID}: ${error.data.message}${SIGN_IN}`;
    case 'MessageOutputLengthError':
      return CUT_OFF;
    case 'ContentFilterError':
      return REFUSED;
    case 'MessageAbortedError':
      return STOPPED;
    default:
      return describeBody(error);
  }
}
