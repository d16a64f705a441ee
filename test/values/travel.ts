import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect } from 'vitest';
import { parseJson, stringifyJson } from '../../src/model/json.ts';
import { httpServer } from '../support/http-server.ts';
import { js, sh } from '../support/steps.ts';

const digits = (least, most) => fc.stringMatching(new RegExp(`^[1-9][0-9]{${least - 1},${most - 1}}$`));

/** JSON texts of one number or string, which JavaScript would round, respell or leave alone. */
export const scalars = fc.oneof(
  digits(16, 30),
  digits(17, 20).map((text) => `-${text}`),
  fc.tuple(digits(1, 3), digits(1, 2)).map(([whole, part]) => `${whole}.${part}10`),
  digits(18, 24).map((text) => `0.${text}`),
  digits(1, 5),
  fc.stringMatching(/^[a-z][a-zü日 '"$\\{}%&]{0,12}z$/u).map((text) => JSON.stringify(text)),
);

/** Each gives the step that makes the value, and the template that reads it. `@` stands for its JSON text. */
const sources = (url) => ({
  reply: [{ type: 'http', url }, 'steps.reply.body.v'],
  input: [undefined, 'inputs.given.v'],
  default: [undefined, 'inputs.written.v'],
  answer: [{ type: 'suspend' }, 'steps.answer.data.v'],
  pin: [{ type: 'http', url: `${url}/pinned` }, 'steps.pin.body.v'],
  parsed: [js('parsed', 'return JSON.parse(steps.reply.text)', { after: ['reply'] }), 'steps.parsed.result.v'],
});

/** Each hands a value on, and gives the template that reads it again. */
const carriers = {
  directly: (value) => [undefined, value],
  eval: (value, id) => [{ ...js(id, `return ${value}`), after: ['parsed', 'answer', 'pin'] }, `steps.${id}.result`],
  script: (value, id) => [
    { type: 'script', source: 'return await workflow("echo", { v: args.v })', args: { v: `{{${value}}}` } },
    `steps.${id}.result`,
  ],
  workflow: (value, id) => [
    { type: 'workflow', workflow: 'echo', inputs: { v: `{{${value}}}` } },
    `steps.${id}.result`,
  ],
  item: (value, id) => [
    { type: 'iterator', items: [`{{${value}}}`], runStep: { type: 'eval', script: 'return inputs.item' } },
    `steps.${id}.results[0].result`,
  ],
};

/** Sends one value from every source, by every carrier, to every destination, and checks what arrives. */
export async function travel(ws, app, json, atEnd?) {
  const text = json.startsWith('"') ? JSON.parse(json) : json;
  const server = await httpServer((_, response) => response.end(`{"v": ${json}}`), atEnd);
  const steps = [];
  const add = (id, step) => void (step && steps.push({ after: [], ...step, id }));
  const values = Object.entries(sources(server.url)).flatMap(([source, [step, read]]) => {
    add(source, step);
    return Object.entries(carriers).map(([carrier, carry]) => {
      const [carrying, value] = carry(read, `${source}_${carrier}`);
      add(`${source}_${carrier}`, carrying);
      return `{{${value}}}`;
    });
  });
  const all = (each, between = '\n') => values.map(each).join(between);
  const itself = (value) => value;
  const env = Object.fromEntries(values.map((value, index) => [`V${index}`, value]));
  const post = (path, body) => ({ type: 'http', method: 'POST', url: `${server.url}/${path}`, body });
  add('words', sh('', `printf '%s\\n' ${all(itself, ' ')}`));
  add('env', sh('', `printf '%s\\n' ${all((_, index) => `"$V${index}"`, ' ')}`, { env }));
  add('args', sh('', 'printf', { safe: true, args: ['%s\\n', ...values] }));
  add('stdin', sh('', 'cat', { stdin: all(itself) }));
  add('text', { type: 'file', action: 'write', path: 'arrived.txt', content: all(itself) });
  add('data', { type: 'file', action: 'write', path: 'arrived.json', content: values });
  add('body', post(`body?${all((value) => `v=${value}`, '&')}`, values));
  add('amid', post('amid', `[[${all(itself, ',')}]]`));
  add('same', sh('', 'true', { condition: `{{${all((value) => `${value.slice(2, -2)} == inputs.text`, ' && ')}}}` }));
  add('last', js('', 'return steps.reply.body', { after: ['reply'] }));

  const inputs = { given: 'object', text: 'string', written: { default: { v: '@' } } };
  ws.define('echo', [js('echo', 'return inputs.v')]);
  ws.define(
    'travel',
    JSON.stringify({ inputs, steps }).replace('"@"', () => json),
  );
  const data = parseJson(`{"v": ${json}}`);
  const typed = { given: `{"v": ${json}}`, text };
  const runId = await app.start({ workflow: 'travel', typed, pinned: { pin: { body: data } }, source: 'test' });
  expect((await app.settled(runId)).error).toBeNull();
  await app.resume(runId, { data });
  const report = await app.settled(runId);

  expect([report.error, report.steps.same.status]).toEqual([null, 'completed']);
  for (const id of ['words', 'env', 'args', 'stdin']) expect(report.steps[id].output.stdout).toBe(all(() => text));
  expect(readFileSync(ws.path('arrived.txt'), 'utf8')).toBe(all(() => text));
  expect(ws.read('arrived.json')).toBe(`[\n${all(() => `  ${json}`, ',\n')}\n]\n`);
  const [amid, body] = ['/amid', '/body'].map((path) => server.requests.find(({ url }) => url.startsWith(path)));
  expect([body.body, amid.body]).toEqual([`[${all(() => json, ',')}]`, `[[${all(() => json, ',')}]]`]);
  expect(new URL(body.url, server.url).searchParams.getAll('v')).toEqual(values.map(() => text));
  expect(stringifyJson(report.result)).toBe(`{"v":${json}}`);
}
