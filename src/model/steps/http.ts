import { Type } from '@sinclair/typebox';
import { parseJson, stringifyJson } from '../json.ts';
import { anyJson, oneOf, textMap } from './fields.ts';
import { never, none, stepRecord } from './record.ts';

const { Optional } = Type;

export const http = stepRecord(
  'http',
  {
    label: 'HTTP',
    description: 'Send a request.',
    icon: 'globe',
    colour: 'blue',
    headline: 'url',
    outputs: {
      status: 'The status code.',
      headers: 'The headers, by lower-case name.',
      body: 'The body as JSON, or null if it is not JSON.',
      text: 'The body as text.',
    },
  },
  {
    method: Optional(
      oneOf(['GET', 'POST', 'PUT', 'PATCH', 'DELETE', 'HEAD', 'OPTIONS'], {
        description: 'The method.',
        default: 'GET',
      }),
    ),
    url: Type.String({
      minLength: 1,
      description: 'The address. A value at its start is the base; later values are percent-encoded.',
      template: 'url',
    }),
    headers: Optional(textMap({ description: 'Request headers.', template: 'text' })),
    body: Optional(anyJson({ description: 'Text is sent as it is, anything else as JSON.', template: 'body' })),
    failOnError: Optional(
      Type.Boolean({
        description: 'With `false`, the run goes on if the request fails or its status is not 2xx.',
        default: true,
      }),
    ),
  },
  {
    kind: 'effect',
    writes: never,
    safeToRepeat: ({ method = 'GET' }) => ['GET', 'HEAD', 'OPTIONS'].includes(method),
    asksPerson: never,
    needs: none,
    calls: none,
    quietOutputs: ({ body, text }) => ({
      status: 200,
      headers: {},
      body: (typeof text === 'string' ? parseJson(text) : undefined) ?? null,
      text: body === undefined ? '' : stringifyJson(body),
    }),
    body: null,
    defaultTimeoutMs: 60_000,
    check({ method = 'GET', body }, refuse) {
      if (body !== undefined && ['GET', 'HEAD'].includes(method))
        refuse('body', `A ${method} request has no body. Set "method", or remove "body".`);
    },
  },
);
