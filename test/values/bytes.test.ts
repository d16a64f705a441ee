import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { commitAll } from '../support/git.ts';
import { httpServer } from '../support/http-server.ts';
import { js, sh } from '../support/steps.ts';
import { workspace } from '../support/workspace.ts';

const write = (id, content) => ({ id, type: 'file', action: 'write', path: id, content });
const LATIN_1 = Buffer.from('Zürich\n', 'latin1');
const read = { id: 'read', type: 'file', action: 'read', path: 'source' };

test('bytes that are given whole arrive as they left, from every source at every destination', async () => {
  const ends = fc.constantFrom('', '\n', '\r\n', '\n\n\n');
  const texts = fc.tuple(fc.constantFrom('', '\uFEFF'), fc.string({ unit: 'grapheme' }), ends);
  const contents = fc.oneof(
    fc.uint8Array({ minLength: 1 }),
    texts.map((parts) => Buffer.from(parts.join(''))),
  );
  const ws = workspace();
  const server = await httpServer((_, response) => response.end(readFileSync(ws.path('source'))));
  const sources = ['steps.read.content', 'steps.get.text', 'steps.out.stdout', 'steps.err.stderr'];
  sources.push('steps.each.results[0].stdout', 'steps.sub.result.stdout', 'steps.out.none ?? steps.out.stdout');
  ws.define('child', [sh('cat', 'cat', { stdin: '{{inputs.v}}' })]);
  const steps = [
    read,
    { id: 'get', type: 'http', url: server.url },
    sh('out', 'cat source'),
    sh('err', 'cat source >&2'),
    { id: 'each', type: 'iterator', items: [1], runStep: { type: 'shell', command: 'cat source' } },
    { id: 'sub', type: 'workflow', workflow: 'child', inputs: { v: '{{steps.out.stdout}}' } },
    { id: 'gate', type: 'suspend' },
    ...sources.flatMap((source, n) => [
      write(`file${n}`, `{{${source}}}`),
      sh(`stdin${n}`, `cat > stdin${n}`, { stdin: `{{${source}}}` }),
    ]),
    { id: 'put', type: 'http', method: 'PUT', url: server.url, body: '{{steps.read.content}}' },
  ];
  const arrives = fc.asyncProperty(contents, async (content) => {
    ws.write('source', content);
    const [{ runId }, app] = [await ws.run(steps), await ws.app()];
    await app.resume(runId);
    const report = await app.settled(runId);
    expect(report.error).toBeNull();
    expect(JSON.stringify(report)).not.toContain('$baton');
    const files = sources.flatMap((_, n) => [`file${n}`, `stdin${n}`]).map((name) => readFileSync(ws.path(name)));
    for (const arrived of [...files, server.requests.at(-1).bytes]) expect(arrived).toEqual(Buffer.from(content));
  });
  await fc.assert(arrives, { numRuns: 10, examples: [[LATIN_1], [Buffer.from('\x89PNG\r\n\0\xff', 'latin1')]] });
});

test('a loop that reads lines gets the last one, a patch applies, and a word has no last newline', async () => {
  const ws = workspace({ 'a.txt': 'one\n\n' });
  commitAll(ws);
  const { steps } = await ws.run([
    sh('lines', String.raw`printf 'a\nb\nc\n'`),
    sh('each', 'while read x; do printf "<$x>"; done', { stdin: '{{steps.lines.stdout}}' }),
    sh('word', 'printf "<%s>" {{steps.lines.stdout}}; cat', { stdin: '{{steps.lines.stdout}}!' }),
    sh('diff', String.raw`printf 'two\n\n' > a.txt; git diff; git checkout -q a.txt`),
    sh('apply', 'git apply', { stdin: '{{steps.diff.stdout}}' }),
  ]);
  expect([steps.each.output.stdout, steps.word.output.stdout]).toEqual(['<a><b><c>', '<a\nb\nc>a\nb\nc!']);
  expect(ws.read('a.txt')).toBe('two\n\n');
});

test('a pinned output keeps its last newline and its bytes, also when another field is edited', async () => {
  const ws = workspace({ source: LATIN_1 });
  const steps = [
    sh('a', 'echo x; cat source >&2'),
    write('out', '{{steps.a.stdout}}'),
    write('err', '{{steps.a.stderr}}'),
  ];
  const [{ runId, steps: ran }, app] = [await ws.run(steps), await ws.app()];
  await app.pin('test', 'a', ran.a.output, runId);
  await app.pin('test', 'a', { ...ran.a.output, exitCode: 3 });
  for (const name of ['source', 'out', 'err']) ws.write(name, '');
  await app.settled(await app.start({ workflow: 'test', pinned: await app.pins('test'), source: 'test' }));
  expect([ws.read('out'), readFileSync(ws.path('err'))]).toEqual(['x\n', LATIN_1]);
});

test('an output past the limit keeps its bytes in its file', async () => {
  const ws = workspace({ source: Buffer.alloc(17 * 1024 * 1024, 0xfc) });
  const { steps } = await ws.run([sh('a', 'cat source'), sh('same', 'cmp source {{steps.a.stdout.file}}')]);
  expect([steps.same.error, steps.same.status]).toEqual([null, 'completed']);
});

test.for([
  ['a word', sh('use', 'echo {{steps.read.content}}')],
  ['a variable', sh('use', 'true', { env: { V: '{{steps.read.content}}' } })],
  ['other text', write('use', 'City: {{steps.read.content}}')],
  ['JSON', write('use', { city: '{{steps.read.content}}' })],
  ['JSON, from within a map,', write('use', '{{steps.read}}')],
  ['a script', js('use', 'return steps.read.content')],
])('bytes that are no text fail the step that would make %s of them', async ([, step]) => {
  const { error } = await workspace({ source: LATIN_1 }).run([read, step]);
  expect(error).toMatch(/^Step "use" failed: .*steps\.read.* is not UTF-8 text/);
});

test('a person can still read them, with a mark for each odd byte', async () => {
  const gate = { id: 'gate', type: 'suspend', message: 'To {{steps.read.content}}' };
  expect((await workspace({ source: LATIN_1 }).run([read, gate])).questions[0].message).toBe('To Z\uFFFDrich\n');
});

test.for([
  ['application/json; charset=iso-8859-1', 'latin1'],
  ['text/plain; Charset="UTF-16LE"', 'utf16le'],
  ['application/json; charset=no-such-thing', 'utf8'],
])('a reply of the type %s is read in its charset', async ([type, encoding]) => {
  const headers = { 'content-type': type, 'x-city': Buffer.from('Zürich').toString('latin1') };
  const { url } = await httpServer((_, response) =>
    response.writeHead(200, headers).end(Buffer.from('"Zürich"', encoding)),
  );
  const { result } = await workspace().run([{ id: 'get', type: 'http', url }]);
  expect([result.text, result.body, result.headers['x-city']]).toEqual(['"Zürich"', 'Zürich', 'Zürich']);
});

test('an image stays bytes, whatever charset its server names', async () => {
  const image = Buffer.from('\x89PNG\0\xff', 'latin1');
  const headers = { 'content-type': 'image/png; charset=iso-8859-1' };
  const { url } = await httpServer((_, response) => response.writeHead(200, headers).end(image));
  const ws = workspace();
  const { steps } = await ws.run([{ id: 'get', type: 'http', url }, write('out', '{{steps.get.body}}')]);
  expect([steps.get.output.text, readFileSync(ws.path('out'))]).toEqual(['(6 bytes that are not text)', image]);
});

test('several lines keep their last newline through JavaScript, an item and a request', async () => {
  const [ws, server] = [workspace(), await httpServer()];
  const { error } = await ws.run([
    sh('a', 'echo x; echo y'),
    js('eval', 'return steps.a.stdout'),
    { id: 'script', type: 'script', source: 'return args', args: '{{steps.eval.result}}' },
    { id: 'each', type: 'iterator', items: ['{{steps.script.result}}'], runStep: write('out', '{{inputs.item}}') },
    { id: 'put', type: 'http', method: 'PUT', url: server.url, body: '{{steps.a.stdout}}' },
  ]);
  expect([error, ws.read('out'), server.requests[0].body]).toEqual([null, 'x\ny\n', 'x\ny\n']);
});

test('a script can hand bytes on, but not make text of them', async () => {
  const ws = workspace({ source: LATIN_1 });
  ws.define('child', [read]);
  const script = (result) => ({
    id: 's',
    type: 'script',
    source: `const r = await workflow('child'); return ${result}`,
  });
  await ws.run([script('r.content'), write('out', '{{steps.s.result}}')]);
  expect(readFileSync(ws.path('out'))).toEqual(LATIN_1);
  expect((await ws.run([script('`got ${r.content}`')])).error).toContain('"content" is not UTF-8 text');
});
