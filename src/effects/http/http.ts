import { unescape } from 'node:querystring';
import { EnvHttpProxyAgent, fetch, Headers, type Dispatcher, type Response } from 'undici';
import { BatonError, messageOf } from '../../model/errors.ts';
import type { Effect } from '../../model/steps/effect.ts';
import { EffectFailure, type EffectContext, type EffectHandler, type EffectHost, type Resource } from '../context.ts';
import { buildBody } from './body.ts';
import { outputOf } from './response.ts';
import { retryAfterOf } from './retry-after.ts';
import { buildUrl } from './url.ts';

const MOST_REDIRECTS = 20;
const LONGEST_BODY_QUOTED = 1000;
const HARMLESS_HEADERS = new Set(['accept', 'accept-language', 'content-type', 'user-agent']);

interface Request {
  url: URL;
  method: string;
  headers: Headers;
  body?: string | Buffer;
}

/** It has no time limits of its own, which would cut short a step's longer `timeout`. */
function createConnections({ env }: EffectHost): Resource & { dispatcher: Dispatcher } {
  const variable = (name: string): string => env[name] ?? env[name.toUpperCase()] ?? '';
  const noProxy = variable('no_proxy') === '*' ? '*' : `localhost,127.0.0.1,[::1],${variable('no_proxy')}`;
  const proxies = { httpProxy: variable('http_proxy'), httpsProxy: variable('https_proxy'), noProxy };
  const dispatcher = new EnvHttpProxyAgent({ ...proxies, headersTimeout: 0, bodyTimeout: 0 });
  return { dispatcher, close: () => dispatcher.destroy() };
}

/** The standard `fetch`, over the host's connections and proxies. */
export function fetchOf(host: EffectHost): typeof globalThis.fetch {
  const { dispatcher } = host.shared(createConnections);
  const send = (url: string | URL, init?: object): Promise<Response> => fetch(url, { ...init, dispatcher });
  return send as unknown as typeof globalThis.fetch;
}

function requestOf(effect: Effect<'http'>): Request {
  const { method = 'GET' } = effect;
  const url = buildUrl(effect.url);
  const headers = new Headers({ 'user-agent': 'baton' });
  if (url.username || url.password) {
    headers.set(
      'authorization',
      `Basic ${Buffer.from(unescape(`${url.username}:${url.password}`)).toString('base64')}`,
    );
    url.username = url.password = '';
  }
  for (const [name, value] of Object.entries(effect.headers ?? {})) {
    if (/[\r\n\0]/.test(value))
      throw new BatonError('bad-header', `The header "${name}" holds a line break. Send such text in the body.`);
    if (!/^[\w!#$%&'*+.^`|~-]+$/.test(name))
      throw new BatonError('bad-header', `"${name}" is not the name of a header.`);
    headers.set(name, Buffer.from(value).toString('latin1'));
  }
  if (!effect.body) return { url, method, headers };
  const { content, type } = buildBody(effect.body, headers.get('content-type'));
  headers.set('content-type', type);
  return { url, method, headers, body: content };
}

/** Any header of the author's may hold a key, so another origin gets none of them. `fetch` would drop only the usual ones. */
function redirected(request: Request, status: number, location: string): Request {
  const url = new URL(location, request.url);
  const repeats =
    status === 307 || status === 308 || request.method === 'HEAD' || (status !== 303 && request.method !== 'POST');
  const kept = [...request.headers].filter(([name]) => url.origin === request.url.origin || HARMLESS_HEADERS.has(name));
  if (repeats) return { ...request, url, headers: new Headers(kept) };
  return { url, method: 'GET', headers: new Headers(kept.filter(([name]) => !name.startsWith('content-'))) };
}

async function send(first: Request, { host, signal }: EffectContext): Promise<Response> {
  const { dispatcher } = host.shared(createConnections);
  for (let [request, redirects] = [first, 0]; redirects <= MOST_REDIRECTS; redirects++) {
    const response = await fetch(request.url, { ...request, dispatcher, signal, redirect: 'manual' });
    const location = response.headers.get('location');
    if (location === null || ![301, 302, 303, 307, 308].includes(response.status)) return response;
    await response.body?.cancel();
    request = redirected(request, response.status, location);
  }
  throw new Error(`it was redirected more than ${MOST_REDIRECTS} times`);
}

export const http: EffectHandler<'http'> = {
  async run(effect, context) {
    const request = requestOf(effect);
    const [response, output] = await send(request, context)
      .then(async (received) => [received, await outputOf(received, context)] as const)
      .catch((error: Error) => {
        const cause =
          error.cause instanceof AggregateError ? (error.cause.errors[0] as unknown) : (error.cause ?? error);
        throw new EffectFailure(`The request failed: ${messageOf(cause)}.`);
      });
    const status = `${response.status} ${response.statusText}`.trim();
    context.openLog()(`${status}\n`);
    if (response.ok || effect.failOnError === false) return output;
    // All of it or none, since a secret that was cut in two would not be masked.
    const said = typeof output.text === 'string' && output.text.length <= LONGEST_BODY_QUOTED ? output.text.trim() : '';
    throw new EffectFailure(`The server answered ${status}${said ? `:\n${said}` : '.'}`, output, {
      retryAfterMs: retryAfterOf(response.headers),
    });
  },
};
