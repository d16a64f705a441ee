import { expect, test } from 'vitest';
import { draw } from '../../src/diagram/draw.ts';
import { grow } from '../../src/diagram/grow.ts';
import { nameOf } from '../../src/views/labels.ts';
import { phasesOf } from '../../src/views/phases.ts';
import { timelineOf } from '../../src/views/timeline.ts';

const step = (key, startedAt, detail) => ({
  key,
  id: key,
  status: 'completed',
  startedAt,
  endedAt: 9,
  tries: [],
  detail,
});
const calls = [undefined, 'Read', 'Extra', 'Read'].map((phase, at) =>
  step(`main/s/calls/${at}`, at, { call: { type: 'agent', label: `call ${at}`, phase } }),
);

test('a phase that was not declared stands where it began', () => {
  const phases = phasesOf(calls, [{ title: 'Read' }, 'Fix', null, {}]);
  expect(phases.map(({ title, steps }) => `${title}:${steps.length}`)).toEqual([':1', 'Read:2', 'Extra:1', 'Fix:0']);
});

test('the timeline has calls by label, under their phases', () => {
  const bars = timelineOf([step('main/s', 0), ...calls], {}, 9);
  expect(bars.map((bar) => `${bar.depth} ${nameOf(bar.step)}`).join()).toBe(
    '0 main/s,1 call 0,1 Read,2 call 1,2 call 3,1 Extra,2 call 2',
  );
});

test('a box that grows moves only what is below it, and its container grows too', () => {
  const steps = [
    {
      id: 'each',
      type: 'iterator',
      runSteps: [
        { id: 's', type: 'script' },
        { id: 'in', after: ['s'] },
      ],
    },
    { id: 'beside', type: 'script', after: [] },
    { id: 'below', after: ['each', 'beside'] },
  ];
  const drawing = draw(JSON.stringify({ steps }), 'json');
  const { boxes } = grow(drawing, new Map(Object.entries({ 'each/s': 360, beside: 160 })));
  const changes = boxes.map(({ id, x, y, height }, at) => {
    const old = drawing.boxes[at];
    return `${id} ${x - old.x} ${y - old.y} ${height - old.height}`;
  });
  expect(changes.join()).toBe('#start 0 0 0,each 0 0 300,each/s 0 0 300,each/in 0 300 0,beside 0 0 100,below 0 300 0');
});
