import fc from 'fast-check';
import { expect, test } from 'vitest';
import * as keys from '../../src/model/run/keys.ts';

const id = fc.string({ unit: fc.constantFrom(...'ab2f%/[]~#@ é\n'), minLength: 1, maxLength: 6 });
const attempt = fc.integer({ min: 1, max: 12 });
const container = fc.record({
  id,
  attempt,
  kind: fc.constantFrom('item', 'round', 'main', 'finally', 'calls'),
  number: fc.integer({ min: 0, max: 12 }),
});

const LISTS = {
  item: keys.itemKey,
  round: keys.roundKey,
  main: (key) => keys.sectionKey('steps', key),
  finally: (key) => keys.sectionKey('finally', key),
  calls: keys.callsKey,
};

test('a key is parsed into what it was built from, whatever the ids', () => {
  const property = fc.property(fc.array(container, { maxLength: 4 }), id, attempt, (containers, last, lastTry) => {
    const tried = (number) => (number > 1 ? { try: number } : {});
    const segments: keys.Segment[] = [{ id: 'main' }];
    let [list, parent] = [keys.sectionKey('steps'), undefined as object | undefined];
    for (const { id, attempt, kind, number } of containers) {
      const pass = kind === 'item' || kind === 'round' ? { [kind]: number } : undefined;
      parent = { key: keys.stepKey(list, id), try: attempt, ...pass };
      list = LISTS[kind](keys.tryKey(keys.stepKey(list, id), attempt), number);
      segments.push({ id, ...tried(attempt), ...pass }, ...(pass ? [] : [{ id: kind }]));
    }
    const step = keys.stepKey(list, last);
    const key = keys.timeoutKey(keys.turnKey(keys.tryKey(step, lastTry), 3));
    const steps = [...segments, { id: last }];

    expect(keys.parseKey(key)).toEqual([...segments, { id: last, ...tried(lastTry), suffix: 'turn3#timeout' }]);
    expect(keys.formatKey(keys.parseKey(key))).toBe(key);
    expect([keys.stepKeyOf(key), keys.stepIdOf(key), keys.suffixOf(step)]).toEqual([step, last, undefined]);
    expect(keys.logKeyOf(key)).toBe(keys.tryKey(step, lastTry));
    expect(keys.parentOf(step)).toEqual(parent);
    expect(keys.withParents(step).map(keys.stepIdOf).reverse()).toEqual([...containers.map(({ id }) => id), last]);
    expect(keys.withParents(step).every((outer) => keys.isWithin(key, outer))).toBe(true);
    expect(keys.withoutTries(step)).toBe(keys.formatKey(steps.map((each) => ({ ...each, try: undefined }))));
    expect(keys.withoutItems(step)).toBe(keys.formatKey(steps.map(({ id, round }) => ({ id, round }))));
    expect(`main/${keys.pathOf(key)}`).toBe(steps.map(({ id }) => id).join('/'));
    expect(keys.isInLoop(key)).toBe(containers.some(({ kind }) => kind === 'round'));
    expect(keys.isInCleanUp(key)).toBe(containers.some(({ kind }) => kind === 'finally'));
  });
  fc.assert(property, { numRuns: 300 });
});

test('the stored syntax stays as it is', () => {
  const key = 'main/lint~2[3]/fix@1/a%2fb~4#delay';
  expect(keys.parseKey(key)).toEqual([
    { id: 'main' },
    { id: 'lint', try: 2, item: 3 },
    { id: 'fix', round: 1 },
    { id: 'a/b', try: 4, suffix: 'delay' },
  ]);
  expect([keys.labelOf(key), keys.labelOf('100%')]).toEqual(['lint~2[3]/fix@1/a/b', '100%']);
});
