import { createServer, type IncomingHttpHeaders, type IncomingMessage, type Server } from 'node:http';
import type { JsonObject } from '../../model/json.ts';

const LARGEST_BODY = 1024 * 1024;
const LIMITS = { headersTimeout: 10_000, requestTimeout: 30_000, connectionsCheckingInterval: 5000 };

export interface Call {
  id: string;
  headers: IncomingHttpHeaders;
  body: Buffer;
}

export interface Reply {
  status: number;
  body: JsonObject;
  headers?: Record<string, string | number>;
}

export const refusal = (status: number, error: string, headers?: Reply['headers']): Reply => ({
  status,
  body: { error },
  headers,
});

function idIn(url = ''): string | undefined {
  const id = /^\/workflows\/([^/?]+)\/?(\?|$)/.exec(url)?.[1];
  try {
    return id && decodeURIComponent(id);
  } catch {
    return id;
  }
}

const declaresTooMuch = ({ headers }: IncomingMessage): boolean => Number(headers['content-length']) > LARGEST_BODY;

/** Undefined as soon as it is too large. The rest is read and dropped: a reset could cost the sender its reply. */
function readBody(request: IncomingMessage): Promise<Buffer | undefined> {
  return new Promise((done, fail) => {
    const chunks: Buffer[] = [];
    let size = 0;
    request.on('data', (chunk: Buffer) => {
      size += chunk.length;
      if (size <= LARGEST_BODY) chunks.push(chunk);
      else done(undefined);
    });
    request.on('end', () => done(Buffer.concat(chunks))).on('error', fail);
  });
}

async function route(request: IncomingMessage, answer: (call: Call) => Promise<Reply>): Promise<Reply> {
  const id = idIn(request.url);
  if (id === undefined) return refusal(404, 'Webhooks are at /workflows/<id>.');
  if (request.method !== 'POST') return refusal(405, 'Call a webhook with POST.', { allow: 'POST' });
  const body = declaresTooMuch(request) ? undefined : await readBody(request);
  return body ? answer({ id, headers: request.headers, body }) : refusal(413, 'The body is over 1 MB. Send less.');
}

/** `answer` sees only whole calls, so a slow or broken client holds nothing but its own connection. */
export function webhookServer(answer: (call: Call) => Promise<Reply>): Server {
  const server = createServer(LIMITS, (request, response) => {
    route(request, answer).then(
      ({ status, body, headers }) =>
        response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(`${JSON.stringify(body)}\n`),
      () => response.destroy(),
    );
  });
  return server.on('checkContinue', (request, response) => {
    if (!declaresTooMuch(request)) response.writeContinue();
    server.emit('request', request, response);
  });
}
