import { statSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { httpServer } from '../support/http-server.ts';
import { sh } from '../support/steps.ts';
import { workspace } from '../support/workspace.ts';

const call = (fields) => ({ id: 'call', type: 'http', ...fields });
const awkward = 'a "b" & <c>=d?e#f/ü\n';

test('a request has its method, headers and JSON body, and the response its four outputs', async () => {
  const { url, requests } = await httpServer((_, response) =>
    response.writeHead(201, { 'X-Reply': 'yes', 'content-encoding': 'gzip' }).end(gzipSync('{"users":[{"name":"é"}]}')),
  );
  const run = await workspace().run(
    [
      call({ method: 'post', url, headers: { 'X-N': '{{inputs.n}}' }, body: { n: '{{inputs.n}}', v: '{{inputs.v}}' } }),
      sh('use', 'echo {{steps.call.body.users[0].name}}'),
    ],
    { n: 5, v: awkward },
  );
  expect(requests).toMatchObject([
    {
      method: 'POST',
      headers: { 'x-n': '5', 'content-type': 'application/json' },
      body: JSON.stringify({ n: 5, v: awkward }),
    },
  ]);
  expect(run.steps.call.output).toMatchObject({
    status: 201,
    headers: { 'x-reply': 'yes' },
    text: '{"users":[{"name":"é"}]}',
  });
  expect(run.result.stdout).toBe('é');
});

test('a status that is not 2xx fails the step with what the server said, unless failOnError is off', async () => {
  const { url } = await httpServer((_, response) => response.writeHead(503).end('down for now'));
  const ws = workspace();
  expect((await ws.run([call({ url })])).error).toContain('503 Service Unavailable:\ndown for now');
  expect((await ws.run([call({ url, failOnError: false })])).result).toMatchObject({
    status: 503,
    body: null,
    text: 'down for now',
  });
});

test.each([
  ['{{inputs.base}}/files/{{inputs.v}}?q={{inputs.v}}', 'a b/c?d&e', '/files/a%20b/c%3Fd%26e?q=a%20b%2Fc%3Fd%26e'],
  ['{{inputs.base}}{{inputs.v}}', '/x/y', '/x/y'],
  ['{{inputs.base}}/%2e/{{inputs.v}}', '%2e%2e', '/%252e%252e'],
  ['{{inputs.base}}/p?{{raw(inputs.v)}}', 'a=1&b=2', '/p?a=1&b=2'],
  ['http://127.0.0.1:{{inputs.port}}/{{inputs.v}}', 'a..b', '/a..b'],
])('in %s, the value %s stays a value', async (url, v, path) => {
  const server = await httpServer();
  await workspace().run([call({ url })], { base: `${server.url}/`, port: server.port, v });
  expect(server.requests.map((request) => request.url.replace('//', '/'))).toEqual([path]);
});

test.each([
  [{ url: '{{inputs.base}}/files/{{inputs.v}}' }, 'a/../../admin', 'may not hold ".."'],
  [{ url: '{{inputs.base}}/files/.{{inputs.v}}' }, '.', 'may not hold ".."'],
  [{ url: '{{inputs.base}}{{inputs.v}}' }, 'x', 'must start with "/"'],
  [{ url: '{{inputs.v}}' }, 'data:,x', 'http:// or https://'],
  [{ url: '{{inputs.base}}', headers: { 'X-A': '{{inputs.v}}' } }, 'a\r\nX-B: b', 'line break'],
])('%j with %j is refused', async (fields, v, message) => {
  const { url, requests } = await httpServer();
  expect((await workspace().run([call(fields)], { base: url, v })).error).toContain(message);
  expect(requests).toEqual([]);
});

test.each([
  [undefined, '{"in": "<{{inputs.v}}>", "bare": {{inputs.v}}}', JSON.parse, { in: `<${awkward}>`, bare: awkward }],
  [
    'application/x-www-form-urlencoded',
    'a={{inputs.v}}&b=2',
    (body) => [...new URLSearchParams(body)],
    [
      ['a', awkward],
      ['b', '2'],
    ],
  ],
  [
    'application/x-www-form-urlencoded',
    { a: '{{inputs.v}}' },
    (body) => [...new URLSearchParams(body)],
    [['a', awkward]],
  ],
  ['text/xml', '<p>{{inputs.v}}</p>', String, '<p>a &#34;b&#34; &#38; &#60;c&#62;=d?e#f/ü\n</p>'],
  [undefined, 'Note: {{inputs.v}}', String, `Note: ${awkward}`],
])('a value in a body of type %s stays a value: %j', async (type, body, read, expected) => {
  const { url, requests } = await httpServer();
  await workspace().run([call({ method: 'PUT', url, headers: type && { 'Content-Type': type }, body })], {
    v: awkward,
  });
  expect(read(requests[0].body)).toEqual(expected);
});

test("a redirect is followed, and another origin gets none of the author's headers", async () => {
  const other = await httpServer();
  const { url, requests } = await httpServer((request, response) =>
    response.writeHead(request.url === '/' ? 307 : 302, { location: request.url === '/' ? '/moved' : other.url }).end(),
  );
  const run = await workspace().run([
    call({ method: 'POST', url: url.replace('//', '//me:p%40ss@'), headers: { 'X-Key': 'k' }, body: 'b' }),
  ]);
  expect(run.result.status).toBe(200);
  expect(requests[1]).toMatchObject({
    method: 'POST',
    body: 'b',
    headers: { 'x-key': 'k', authorization: `Basic ${btoa('me:p@ss')}` },
  });
  expect(other.requests).toMatchObject([{ method: 'GET', body: '' }]);
  expect(Object.keys(other.requests[0].headers)).not.toContain('x-key');
  expect(Object.keys(other.requests[0].headers)).not.toContain('authorization');
});

test('a password in the URL may hold a % that escapes nothing', async () => {
  const { url, requests } = await httpServer((_, response) => response.end());
  await workspace().run([call({ url: url.replace('//', '//me:100%@') })]);
  expect(requests).toMatchObject([{ headers: { authorization: `Basic ${btoa('me:100%')}` } }]);
});

test('a server that hangs, hangs up or nests without end fails the step clearly', async () => {
  const { url } = await httpServer((request, response) => {
    if (request.url === '/drop') response.destroy();
    if (request.url === '/deep') response.end('['.repeat(20_000) + ']'.repeat(20_000));
  });
  const ws = workspace();
  expect((await ws.run([call({ url: `${url}/drop` })])).error).toContain('The request failed: other side closed');
  expect((await ws.run([call({ url: `${url}/hang`, timeout: 100 })])).error).toContain('Timed out after 100 ms');
  expect((await ws.run([call({ url: `${url}/deep` })])).error).toContain('nested past the limit');
});

test('a body past 16 MB stays whole on disk, and a template that reads it fails', async () => {
  const size = 17 * 1024 * 1024;
  const { url } = await httpServer((_, response) => response.end('x'.repeat(size)));
  const { steps } = await workspace().run([
    call({ url }),
    sh('status', 'echo {{steps.call.status}}'),
    sh('use', 'cat', { stdin: '{{steps.call.text}}' }),
  ]);
  expect(statSync(steps.call.output.text.file).size).toBe(size);
  expect(steps.status.output.stdout).toBe('200');
  expect(steps.use.error).toMatch(/17 MB, past the limit of 16 MB/);
});
