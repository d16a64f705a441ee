import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';

interface ToolCall {
  tool: string;
  args: object;
}

/** One turn of the model. A string is short for `{ text }`. */
export interface Reply {
  text?: string;
  reasoning?: string;
  calls?: ToolCall[];
  /** In place of `stop` or `tool_calls`. */
  finish?: string;
  /** Fails with this HTTP status, and `text` for the message. */
  status?: number;
  /** How long that failure asks the caller to wait. */
  retryAfterMs?: number;
  /** Keeps the turn open, after `text`, until this settles. Then `rest` is said. */
  until?: Promise<unknown>;
  rest?: string;
}

export interface ModelRequest {
  model: string;
  system: string;
  prompt: string;
  /** Every prompt of the conversation. */
  prompts: string[];
  maxTokens?: number;
  effort?: string;
  /** The names of the tools on offer. */
  tools: string[];
  /** What the tools called so far gave. */
  results: string[];
  /** The caller hung up before the turn was over. */
  cut: boolean;
}

export interface ScriptedModel {
  url: string;
  /** Answers the prompts that contain `words` with these replies in turn, the last one over and over. Other prompts get "ok". */
  on(words: string, ...replies: (Reply | string)[]): void;
  /** The requests whose prompt contains `words`. */
  requests(words?: string): ModelRequest[];
  close(): void;
}

interface Body {
  max_tokens?: number;
  max_completion_tokens?: number;
  reasoning_effort?: string;
  model: string;
  messages: { role: string; content: string | { text?: string }[] | null }[];
  tools?: { function: { name: string } }[];
}

export const call = (tool: string, args: object): Reply => ({ calls: [{ tool, args }] });

/** For `until`: a turn that ends only when the caller hangs up. */
export const never = new Promise<never>(() => {});

/** For `until`: a turn that ends when the test says so. */
export function held() {
  let release;
  return { until: new Promise((resolve) => (release = resolve)), release: () => release() };
}

function readRequest({ model, messages, tools = [], ...options }: Body): ModelRequest {
  const said = (role: string): string[] =>
    messages
      .filter((message) => message.role === role)
      .map(({ content }) => (Array.isArray(content) ? content.map(({ text }) => text).join('\n') : (content ?? '')));
  // OpenCode 2 tells of a change of tools in the user's voice.
  const prompts = said('user').filter((text) => !text.startsWith('<system-update>'));
  return {
    model,
    system: said('system').join('\n'),
    prompt: prompts.at(-1) ?? '',
    prompts,
    maxTokens: options.max_tokens ?? options.max_completion_tokens,
    effort: options.reasoning_effort,
    tools: tools.map((tool) => tool.function.name),
    results: said('tool'),
    cut: false,
  };
}

let serial = 0;

async function stream(response: ServerResponse, reply: Reply): Promise<void> {
  const send = (delta: object, finish_reason: string | null = null, usage?: object): void =>
    void response.write(`data: ${JSON.stringify({ choices: [{ index: 0, delta, finish_reason }], usage })}\n\n`);
  const say = (text = ''): void => text.match(/\S+\s*|\s+/g)?.forEach((content) => send({ content }));
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  send({ role: 'assistant', reasoning_content: reply.reasoning });
  say(reply.text);
  await reply.until;
  say(reply.rest);
  reply.calls?.forEach(({ tool, args }, index) => {
    const called = { name: tool, arguments: JSON.stringify(args) };
    send({ tool_calls: [{ index, id: `call_${++serial}`, type: 'function', function: called }] });
  });
  const usage = { prompt_tokens: 100, completion_tokens: 10, total_tokens: 110 };
  send({}, reply.finish ?? (reply.calls ? 'tool_calls' : 'stop'), usage);
  response.end('data: [DONE]\n\n');
}

/** An OpenAI-compatible model on loopback. Each turn uses 100 tokens in and 10 out. */
export async function startModel(): Promise<ScriptedModel> {
  const scripts: { words: string; replies: (Reply | string)[] }[] = [];
  const requests: ModelRequest[] = [];

  async function answer(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const request = readRequest((await json(incoming)) as Body);
    requests.push(request);
    response.on('close', () => (request.cut = !response.writableEnded));
    const replies = scripts.findLast(({ words }) => request.prompt.includes(words))?.replies ?? [];
    const next = (replies.length > 1 ? replies.shift() : replies[0]) ?? 'ok';
    const reply = typeof next === 'string' ? { text: next } : next;
    if (!reply.status) return stream(response, reply);
    response.writeHead(reply.status, {
      'content-type': 'application/json',
      'retry-after-ms': String(reply.retryAfterMs ?? 10),
    });
    response.end(JSON.stringify({ error: { message: reply.text } }));
  }

  const server = createServer((request, response) => void answer(request, response).catch(() => response.destroy()));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    on: (words, ...replies) => void scripts.push({ words, replies }),
    requests: (words = '') => requests.filter(({ prompt }) => prompt.includes(words)),
    close: () => server.close().closeAllConnections(),
  };
}
