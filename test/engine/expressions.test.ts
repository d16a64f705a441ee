import fc from 'fast-check';
import { expect, test } from 'vitest';
import { renderText } from '../../src/model/templates/render.ts';
import { js, sh } from '../support/steps.ts';
import { workspace } from '../support/workspace.ts';

const inputs = { yes: true, no: 'false', tags: ['a b', 2], map: { k: null }, text: 'say "hi"' };
const filled = (text, given = inputs) => renderText(text, { inputs: given, env: {}, run: {}, step: () => undefined });

test.each([
  ["inputs.yes ? 'a' : inputs.absent", 'a'],
  ['inputs.no?1:-2', '-2'],
  ["inputs.absent ? inputs.absent : inputs.tags[1] > 1 ? 'many' : 'few'", 'many'],
  ["inputs.absent ?? inputs.yes ? 'a' : 'b'", 'a'],
  ["contains(inputs.tags, '2')", 'true'],
  ["contains(inputs.tags, 'a')", 'false'],
  ["contains(inputs.text, 'hi') && !contains(inputs.text, 'HI')", 'true'],
  ["contains(inputs.map, 'k') && !contains(inputs.map, 'constructor')", 'true'],
  ["contains(['x', 2], inputs.tags[1])", 'true'],
  ['join(inputs.tags)', 'a b, 2'],
  ["join(inputs.tags, '\\n')", 'a b\n2'],
  ["join(inputs.absent) ?? 'none'", 'none'],
  ['json(inputs.text)', '"say \\"hi\\""'],
  ['json(inputs.map)', '{"k":null}'],
])('{{%s}} is %s', (expression, text) => expect(filled(`{{${expression}}}`)).toBe(text));

test.each(['{{json .State}}', "{{ join(['a'], '') }}", '{{ ok ? 1 : 2 }}', '{{ 1 ? 2 : 3 }}', '{{[1]}}'])(
  "%s is another tool's, and stays",
  (text) => expect(filled(text)).toBe(text),
);

test('json() gives back any value', () => {
  const roundTrip = fc.property(fc.jsonValue(), (value) => {
    expect(filled('{{json(inputs.value)}}', { value })).toBe(JSON.stringify(value));
  });
  fc.assert(roundTrip, { seed: 20 });
});

test.each([
  ['{{joins(inputs.a)}}', 'Did you mean "join"?'],
  ["{{inputs.a.includes('x')}}", 'Write it as contains(whole, part)'],
  ['{{contains(inputs.a)}}', 'Write it as contains(whole, part)'],
  ["{{inputs.a ? raw(inputs.a) : ''}}", 'raw() takes one value'],
  ['{{join(inputs.a', 'not closed'],
  ['{{inputs.a ? steps.nobody.stdout : 1}}', 'nobody'],
  ['{{run.status}}', 'Move this step to "finally"'],
  ['; sh -c "echo {{join(inputs.a)}}"', 'A second shell'],
])('%s is refused before the run', async (text, said) => {
  await expect(workspace().run([sh('a', `echo ${text}`)], { a: [] })).rejects.toThrow(said);
});

test('what an expression gives is one word of a command, and an empty list is none', async () => {
  const ws = workspace();
  const odd = ['$(touch x)', "'; touch x"];
  const command = `printf '[%s]' {{join(inputs.odd, ';')}} "{{json(inputs.odd[1])}}" {{inputs.force ? '-f' : []}} {{inputs.odd ? inputs.odd : 0}}`;
  const { result } = await ws.run([sh('a', command)], { odd });
  expect([result.stdout, ws.exists('x')]).toEqual([`[${odd.join(';')}]["${odd[1]}"][${odd[0]}][${odd[1]}]`, false]);
});

test("a shell step's json and lines are read wherever its outputs are, and never stored", async () => {
  const { steps, error } = await workspace().run([
    sh('data', `printf '\\357\\273\\277{"id": 12345678901234567890, "tags": ["a", "b"]}\\r\\n'`),
    sh('list', "printf 'one\\r\\n\\r\\ntwo words\\r\\n'"),
    sh('names', "printf 'a\\nb\\0c\\0'"),
    sh('none', 'true'),
    { id: 'each', type: 'iterator', items: '{{steps.list.lines}}', runStep: sh('in', 'echo {{json(inputs.item)}}') },
    js('script', 'return [String(steps.data.json.id), steps.list.lines, steps.names.lines, Object.keys(steps.none)]'),
    sh(
      'tell',
      "printf '%s|' {{steps.data.json.id}} {{steps.each.results[1].json}} {{json(steps.names.lines)}} {{steps.none.lines.length}}",
    ),
  ]);
  expect(error).toBeNull();
  expect(steps.tell.output.stdout).toBe('12345678901234567890|two words|["a\\nb","c"]|0|');
  const stored = ['stdout', 'stderr', 'exitCode'];
  expect(steps.script.output.result).toEqual(['12345678901234567890', ['one', 'two words'], ['a\nb', 'c'], stored]);
  expect(Object.keys(steps.data.output)).toEqual(stored);
});

test('what is not JSON fails the step that reads it as that, in a condition too, unless it has a fallback', async () => {
  const { steps, error } = await workspace().run([
    sh('page', 'echo "<html>"'),
    sh('skipped', 'echo 1', { condition: '{{false}}' }),
    sh('broken', 'exit 1', { failOnError: false }),
    sh('calm', 'cat', { stdin: "{{steps.page.json.next ?? 'none'}}{{steps.skipped.json}}{{steps.broken.json.a}}" }),
    sh('strict', 'true', { condition: '{{!steps.page.json.next}}' }),
  ]);
  expect(steps.calm.output.stdout).toBe('none');
  expect(error).toContain('the step printed "<html>", which is not JSON');
});

test.each(['json.key', 'json', 'stdout'])('a part of json stays masked with secretOutputs: %s', async (path) => {
  const ws = workspace({ 'reply.json': '{"key": "very-hidden-value"}' });
  const report = await ws.run([
    sh('a', 'cat reply.json', { secretOutputs: [path] }),
    sh('b', 'echo {{steps.a.json.key}} | tee got'),
  ]);
  expect([report.result.stdout, ws.read('got')]).toEqual(['***', 'very-hidden-value\n']);
});

test('finally knows how the steps ended', async () => {
  const ws = workspace();
  const app = await ws.app();
  const ending = (step) => ({ steps: [step], finally: [sh('tell', 'echo {{run.status}} {{run.cost}} >> told')] });
  await ws.run(ending(sh('a', 'true')));
  await ws.run(ending(sh('a', 'false')));
  const { runId } = await ws.run(ending({ id: 'a', type: 'suspend' }));
  await app.cancel(runId);
  await app.settled(runId);
  expect(ws.read('told')).toBe('completed 0\nfailed 0\ncancelled 0\n');
});
