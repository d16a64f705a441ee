import fc from 'fast-check';
import { expect, test } from 'vitest';
import { diagramOf } from '../../src/diagram/diagram.ts';
import { edgesFor, nodesFor } from '../../webview/graph/flow-elements.ts';
import { grow } from '../../src/diagram/grow.ts';
import { layOut } from '../../src/diagram/layout.ts';
import { turnPositions } from '../../src/diagram/turn-positions.ts';

const step = (id, after?, command = 'true') => ({ id, type: 'shell', command, ...(after && { after }) });
const loop = (id, ...runSteps) => ({ id, type: 'iterator', items: [1], runSteps });

function openCanvas() {
  const memory = { shown: [], places: new Map() };
  return (steps, { dropped, ...rest } = {}) => {
    const diagram = diagramOf({ steps, ...rest });
    const untidy = layOut(diagram, rest.layout, memory, dropped);
    return { ...diagram, untidy, at: Object.fromEntries(diagram.boxes.map(({ id, x, y }) => [id, { x, y }])) };
  };
}

const overlaps = (boxes) =>
  boxes.flatMap((a, index) =>
    boxes
      .slice(0, index)
      .filter((b) => a.parent === b.parent && a.x < b.x + b.width && b.x < a.x + a.width)
      .filter((b) => a.y < b.y + b.height && b.y < a.y + a.height)
      .map((b) => [a.id, b.id]),
  );

test('the main line is straight, branches are balanced, and a long link goes round', () => {
  const { at, links } = openCanvas()([
    step('a'),
    step('left'),
    step('right', ['a']),
    step('join', ['left', 'right']),
    step('last', undefined, 'echo {{steps.a.stdout}}'),
  ]);
  expect([at.a.x, at.join.x, at.last.x]).toEqual([0, 0, 0]);
  expect([at.left.x, at.right.x]).toEqual([-142, 142]);
  expect(links.find(({ id }) => id === 'a->last').via.map(({ x }) => x)).toEqual([408, 408]);
});

test('adding and removing steps moves no other, and nothing overlaps, even in a cycle', () => {
  const lists = fc.array(fc.option(fc.array(fc.nat(11), { maxLength: 3 })), { minLength: 12, maxLength: 12 });
  const kept = fc.array(fc.subarray([1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]), { minLength: 2, maxLength: 5 });
  fc.assert(
    fc.property(lists, kept, fc.constantFrom('down', 'right'), (afters, versions, direction) => {
      const draw = openCanvas();
      let before = {};
      for (const version of versions) {
        const { at, boxes } = draw(
          [0, ...version].map((n) =>
            step(
              `s${n}`,
              afters[n]?.map((m) => `s${m}`),
            ),
          ),
          { direction },
        );
        for (const id in at) if (id in before) expect(at[id]).toEqual(before[id]);
        expect(overlaps(boxes)).toEqual([]);
        before = at;
      }
    }),
  );
});

test('a new step goes under what it follows or where it was dropped, and a renamed one stays', () => {
  const draw = openCanvas();
  draw([step('a')]);
  expect(draw([step('a'), step('b')])).toMatchObject({ untidy: false, at: { b: { x: 0, y: 224 } } });
  const dropped = draw([step('a'), step('b'), step('c')], { dropped: { x: 724, y: 530 } });
  expect(dropped).toMatchObject({ untidy: true, at: { c: { x: 600, y: 500 } } });
  expect(draw([step('a'), step('b'), step('d')]).at.d).toEqual(dropped.at.c);
});

test('undoing a drag puts the step back, and a trigger moves no step', () => {
  const draw = openCanvas();
  const steps = [step('a'), step('b'), step('c', ['a'])];
  const { at } = draw(steps);
  expect(draw(steps, { layout: { b: [900, 900] } }).at).toEqual({ ...at, b: { x: 900, y: 900 } });
  expect(draw(steps).at).toEqual(at);
  expect(draw(steps, { trigger: { webhook: true } }).at).toEqual({ ...at, '#start': { x: 0, y: -26 } });
});

test('a container that grows pushes down only what it would cover', () => {
  const draw = openCanvas();
  const before = draw([step('a'), loop('each', step('x')), step('z')]).at;
  const { at, boxes } = draw([step('a'), loop('each', step('x'), step('y')), step('z')]);
  expect(at).toMatchObject({ ...before, z: { x: 0, y: before.z.y + 112 } });
  expect(overlaps(boxes)).toEqual([]);
});

test('a graph that flows right has its cards in a line, its containers below that line, and its lanes below all', () => {
  const draw = openCanvas();
  const steps = [step('a'), loop('each', step('x'), step('y')), step('z', undefined, 'echo {{steps.a.stdout}}')];
  const rest = { finally: [step('end')], trigger: { webhook: true } };
  const down = draw(steps, rest).at;
  const { at, boxes, links, untidy } = draw(steps, { ...rest, direction: 'right' });
  expect(at).toEqual({
    '#start': { x: 0, y: -26 },
    a: { x: 228, y: 0 },
    each: { x: 456, y: 0 },
    'each/x': { x: 24, y: 84 },
    'each/y': { x: 252, y: 84 },
    z: { x: 960, y: 0 },
    '#finally': { x: 0, y: 276 },
    end: { x: 24, y: 48 },
  });
  expect([untidy, overlaps(boxes)]).toEqual([false, []]);
  expect(links.find(({ id }) => id === 'a->z').via).toEqual([544, 820].map((x) => ({ x, y: -18 })));
  expect(draw(steps, rest).at).toEqual(down);
});

test('in a graph that flows right, a step is put where it was dropped, and what grows covers nothing', () => {
  const draw = openCanvas();
  const steps = [{ id: 'calls', type: 'script', source: '1' }, step('b', [])];
  const rest = { direction: 'right', finally: [step('end')] };
  draw(steps, rest);
  const drawn = draw([...steps, step('c')], { ...rest, dropped: { x: 1088, y: 30 } });
  expect(drawn.at.c).toEqual({ x: 1000, y: 0 });
  expect(overlaps(grow(drawn, new Map([['calls', 900]])).boxes)).toEqual([]);
});

test('in a graph that flows right, a container that wraps a step stays in line', () => {
  const draw = openCanvas();
  draw([step('a'), step('b')], { direction: 'right' });
  expect(draw([step('a'), loop('each', step('b'))], { direction: 'right' }).at.each).toEqual({ x: 456, y: 0 });
});

test('a dragged step keeps its place in the flow when the graph turns, and when it turns back', () => {
  const steps = [loop('each', step('x'), step('y')), step('z')];
  const tidy = (direction) => openCanvas()(steps, { direction }).at.z;
  const aside = [tidy('down').x + 284, tidy('down').y + 112];
  const turned = turnPositions({ steps }, { z: aside }, 'right');
  expect(turned.z).toEqual([tidy('right').x + 228, tidy('right').y + 96]);
  expect(turnPositions({ steps, direction: 'right' }, turned, 'down').z).toEqual(aside);
});

test('an edit gives React Flow new objects only for what changed', () => {
  const draw = openCanvas();
  const first = draw([step('a'), step('b'), step('c')]);
  const [nodes, edges] = [nodesFor(first.boxes, [], undefined), edgesFor(first.links, [])];
  const next = draw([step('a', undefined, 'false'), step('new'), step('b'), step('c')]);
  const fresh = (now, old) => now.filter((one) => !old.includes(one)).map(({ id }) => id);
  const nodesNow = nodesFor(next.boxes, nodes, undefined);
  expect(fresh(nodesNow, nodes)).toEqual(['a', 'new']);
  expect(fresh(edgesFor(next.links, edges), edges)).toEqual(['a->new', 'new->b']);
  expect(nodesNow.at(-1).data.box.path).toEqual(['steps', 3]);
});

test.each([
  ['a chain that names its first step', (n) => step(`s${n}`, undefined, n ? 'echo {{steps.s0.stdout}}' : 'true')],
  ['a fan', (n) => step(`s${n}`, [])],
])('20,000 steps in %s are placed, and placed again', (_, make) => {
  const draw = openCanvas();
  const steps = Array.from({ length: 20_000 }, (_, n) => make(n));
  draw(steps);
  expect(new Set(draw([...steps, step('more')]).boxes.map(({ x, y }) => `${x} ${y}`)).size).toBe(20_002);
});

test.each(['down', 'right'])('arms keep the order of their cases, and are equally long, flowing %s', (direction) => {
  const draw = openCanvas();
  const cases = [{ id: 'a', runSteps: [step('one'), step('two')] }, { id: 'b' }, { id: 'c', runSteps: [step('one')] }];
  const [across, length] = direction === 'down' ? ['x', 'height'] : ['y', 'width'];
  for (const order of [cases, cases.toReversed()]) {
    const { boxes } = draw([{ id: 'route', type: 'branch', cases: order }], { direction });
    const arms = boxes.filter(({ kind }) => kind === 'arm').sort((one, other) => one[across] - other[across]);
    expect(arms.map(({ name }) => name)).toEqual(order.map(({ id }) => id));
    expect(new Set(arms.map((arm) => arm[length])).size).toBe(1);
    expect(overlaps(boxes)).toEqual([]);
  }
});

test('the way back leads from each last step to each first, also once a step has grown', () => {
  const runSteps = [step('a'), step('b', []), step('join', ['a', 'b'])];
  const drawing = openCanvas()([{ id: 'again', type: 'repeat', runSteps }]);
  for (const { boxes } of [drawing, grow(drawing, new Map([['again/a', 200]]))]) {
    const [, { wayBack }, a, b, join] = boxes;
    expect(wayBack.line.startsWith(`M${join.x + join.width / 2},${join.y + join.height}L`)).toBe(true);
    expect(wayBack.arrows.match(/M[\d,]+/g)).toEqual([a, b].map(({ x, y, width }) => `M${x + width / 2},${y}`));
  }
});
