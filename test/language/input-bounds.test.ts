import { expect, test } from 'vitest';
import { workspace } from '../support/workspace.ts';

const taking = (n) => ({ inputs: { n }, steps: [{ id: 'say', type: 'shell', command: 'echo {{inputs.n}}' }] });

test('a number is held between its bounds, which are allowed', async () => {
  const ws = workspace();
  const definition = taking({ type: 'integer', minimum: 0, maximum: 3 });
  await expect(ws.start(definition, { n: -1 })).rejects.toThrow('"n" must be at least 0');
  await expect(ws.start(definition, { n: '4' })).rejects.toThrow('"n" must be at most 3');
  for (const n of [0, 3]) expect(await ws.run(definition, { n })).toMatchObject({ result: { stdout: `${n}` } });
});

test.for([
  [{ type: 'string', minimum: 1 }, 'must have the type number or integer'],
  [{ type: 'number', maximum: 1, default: 2 }, 'must be at most 1'],
])('the input %j is a problem', async ([input, message]) => {
  const ws = workspace();
  const { problems } = await (await ws.app()).check(ws.define('it', taking(input)));
  expect(problems).toMatchObject([{ message: expect.stringContaining(message) }]);
});
