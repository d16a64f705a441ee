import { expect, test } from 'vitest';
import { stepIdOf } from '../../src/model/run/keys.ts';
import { progressOf } from '../../src/views/progress.ts';
import { timelineOf } from '../../src/views/timeline.ts';

const step = (key, startedAt = 0, endedAt = undefined, status = 'completed') => ({
  key,
  id: stepIdOf(key),
  status,
  startedAt,
  endedAt,
  tries: [],
});
const critical = (...given) => timelineOf(...given).flatMap((bar) => (bar.critical ? bar.step.id : []));

test('the critical path follows what was waited for, not what happened to end just before', () => {
  const steps = [
    step('main/a', 0, 10),
    step('main/other', 0, 49),
    step('main/quick', 10, 20),
    step('main/slow', 10, 45),
    step('main/join', 50, 60),
    step('finally/tidy', 60, 61),
  ];
  const needs = { 'main/quick': ['main/a'], 'main/slow': ['main/a'], 'main/join': ['main/quick', 'main/slow'] };
  expect(critical(steps, needs, 99)).toEqual(['a', 'slow', 'join', 'tidy']);
});

test('the path passes through a skipped step, which has no bar, and a running step lasts until now', () => {
  const steps = [step('main/a', 100, 110), step('main/no', 110, 110, 'skipped'), step('main/b', 110)];
  const bars = timelineOf(steps, { 'main/no': ['main/a'], 'main/b': ['main/no'] }, 150);
  expect(bars).toMatchObject([
    { from: 0, to: 10, critical: true },
    { from: 10, to: 50, critical: true },
  ]);
  expect(timelineOf([], {}, 0)).toEqual([]);
});

test('steps stand below the step that holds them', () => {
  const keys = ['main/each', 'main/b', 'main/each[0]/sub', 'main/each[0]/sub/main/deep'];
  const steps = keys.map((key) => step(key));
  const rows = timelineOf(steps, {}, 1).map((bar) => `${bar.depth} ${bar.step.id}`);
  expect(rows).toEqual(['0 each', '1 sub', '2 deep', '0 b']);
});

test('a chain of 1,000 steps within one millisecond is all critical', () => {
  const steps = Array.from({ length: 1000 }, (_, n) => step(`main/s${n}`, 5, 5));
  const needs = Object.fromEntries(steps.slice(1).map(({ key }, n) => [key, [`main/s${n}`]]));
  expect(critical(steps, needs, 9)).toHaveLength(1000);
});

test('an item is done once all its steps have ended, or one has failed', () => {
  const items = [
    ['completed', 'skipped'],
    ['completed'],
    ['failed'],
    ['completed', 'running'],
    ['completed', 'cancelled'],
  ];
  const inside = items.flatMap((item, n) => item.map((status, at) => step(`main/each[${n}]/s${at}`, 0, 1, status)));
  expect(progressOf(inside, 2)).toEqual({ done: 2, failed: 1 });
});
