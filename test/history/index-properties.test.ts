import fc from 'fast-check';
import { expect, test } from 'vitest';
import { addDays } from '../../src/model/history/days.ts';
import { matches, parseSearch, searchableOf } from '../../src/model/history/search.ts';
import { costReportOf, sumOfReports } from '../../src/model/history/totals.ts';
import { columnsOf } from '../../src/views/cost.ts';
import { workspace } from '../support/workspace.ts';

const TODAY = '2030-03-31';

test('the index finds just what reading every run would', async () => {
  const word = fc.constantFrom('a', 'ab', 'abcd', 'abcdefghijklmnop', 'Éa', '4', '42', '4200123', '4a', '東京', 'true');
  const joined = (parts, between) => fc.array(parts, { minLength: 1, maxLength: 2 }).map((all) => all.join(between));
  const name = fc.constantFrom('env', 'issue', 'a-b', 'Größe');
  const text = fc.oneof(joined(word, ' '), joined(word, '.'));
  const value = fc.oneof(text, fc.dictionary(name, text), fc.array(text, { maxLength: 2 }));
  const ws = workspace();
  const app = await ws.app();
  const runs = [];
  for (const payload of fc.sample(fc.dictionary(name, value), 30))
    runs.unshift(await ws.run([{ id: 'idle', type: 'wait', durationMs: 0 }], { payload }));

  const ofInput = fc.tuple(joined(name, '.'), fc.oneof(word, fc.constant(''))).map((pair) => pair.join('='));
  const term = fc.oneof(word, ofInput, text.map(JSON.stringify));
  await fc.assert(
    fc.asyncProperty(joined(term, ' '), async (search) => {
      const wanted = runs.filter((run) => matches(parseSearch(search, TODAY), searchableOf(run, run.inputs)));
      expect((await app.runs({ search })).map(({ runId }) => runId)).toEqual(wanted.map(({ runId }) => runId));
    }),
    { numRuns: 300 },
  );
});

test("a chart's columns, by day or by month, add up to the total of several folders", () => {
  const figure = fc.nat(100);
  const tally = fc.record({
    day: fc.integer({ min: -400, max: 2 }).map((days) => addDays(TODAY, days)),
    workflowId: fc.constantFrom('one', 'other'),
    step: fc.constantFrom('', 'a'),
    model: fc.constantFrom('', 'm'),
    ...{ cost: figure, tokens: figure, timeMs: figure, runs: figure, failures: figure },
  });
  fc.assert(
    fc.property(fc.array(fc.array(tally, { maxLength: 4 }), { maxLength: 3 }), (folders) => {
      const reports = folders.map((tallies) => costReportOf(tallies, {}));
      const columns = columnsOf(sumOfReports(reports, {}), TODAY);
      const ofRuns = folders.flat().filter(({ step }) => !step);
      const costOf = (rows) => rows.reduce((sum, { cost }) => sum + cost, 0);
      expect(costOf(columns)).toBe(costOf(ofRuns));
      expect(columns.length).toBeLessThanOrEqual(120);
    }),
  );
});
