import { expect, test } from 'vitest';
import { ShownRows } from '../../src/vscode/views/shown-rows.ts';

async function show(roots) {
  const shown = new ShownRows(async (parent) => (parent ? parent.children() : roots()));
  return { shown, rows: await shown.childrenOf() };
}

test('only a row that differs is redrawn, and it stays the same object', async () => {
  let inner = { id: 'b', description: 'running' };
  const { shown, rows } = await show(() => [{ id: 'a', children: () => [{ ...inner }, { id: 'c' }] }]);
  const [b] = await shown.childrenOf(rows[0]);
  expect(await shown.update()).toEqual([]);
  inner = { id: 'b' };
  const stale = await shown.update();
  expect(stale).toEqual([{ id: 'b' }]);
  expect(stale[0]).toBe(b);
});

test('a new row redraws its parent, and its neighbours keep their objects', async () => {
  const ids = ['a'];
  const { shown, rows } = await show(() => ids.map((id) => ({ id })));
  ids.unshift('new');
  expect(await shown.update()).toEqual([undefined]);
  expect((await shown.childrenOf())[1]).toBe(rows[0]);
});

test('what was never opened is not loaded, and a final row is loaded one last time', async () => {
  let [loads, final] = [0, false];
  const { shown, rows } = await show(() => [{ id: 'a', final, children: () => [{ id: `load ${++loads}` }] }]);
  await shown.update();
  expect(loads).toBe(0);
  await shown.childrenOf(rows[0]);
  final = true;
  await shown.update();
  await shown.update();
  expect(await shown.childrenOf(rows[0])).toEqual([{ id: 'load 2' }]);
});
