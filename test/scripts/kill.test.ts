import fc from 'fast-check';
import { expect, test } from 'vitest';
import { baton, killedAfterCommit } from '../support/cli.ts';
import { sh } from '../support/steps.ts';
import { scene, script } from './scene.ts';

/** Each answer is what was asked and a process id, so no two are alike. A wrong answer goes into `wrong`. */
const START = `const got = [], shared = [], wrong = [];
const ask = async (x) => {
  const { stdout } = await workflow('stamp', { x });
  (stdout.startsWith(x + ' ') ? got : wrong).push(stdout);
  return stdout;
};`;

const words = fc
  .array(fc.constantFrom('a', 'b', 'c'), { minLength: 2, maxLength: 3 })
  .map((list) => JSON.stringify(list));
const forms = [
  (list) => `await pipeline(${list}, ask, (last) => ask(last), (_, item) => ask(item));`,
  (list) => `await parallel(${list}.map(() => () => ask('same')));`,
  (list) => `await parallel(${list}.map((x) => async () => { shared.push(await ask(x)); await ask(shared.join()); }));`,
  (list) => `{ const all = ${list}.map(ask); await ask('won ' + (await Promise.race(all))); await Promise.all(all); }`,
];
const scripts = fc
  .tuple(fc.shuffledSubarray(forms, { minLength: 2, maxLength: 3 }), words, fc.boolean())
  .map(([chosen, list, together]) => {
    const parts = chosen.map((form) => form(list));
    const body = together
      ? `await Promise.all([${parts.map((part) => `(async () => { ${part} })()`).join()}]);`
      : parts.join('\n');
    return `${START}\n${body}\nreturn { got, wrong };`;
  });

test(
  'a killed script repeats no finished call, and gives each caller its own result',
  { timeout: 180_000 },
  async () => {
    let kills = 0;
    const property = fc.asyncProperty(
      scripts,
      fc.integer({ min: 5, max: 22 }),
      fc.integer({ min: 2, max: 14 }),
      async (source, first, second) => {
        const { ws, settled, calls, ran } = scene();
        ws.define('stamp', [sh('say', 'echo {{inputs.x}} $$ | tee -a ran', { idempotent: true })]);
        ws.define('test', [script(source)]);
        const app = await ws.app();
        const finished = new Map();
        let runId;
        for (const commit of [first, second]) {
          const { signal } = await baton(ws, runId ? ['resume', runId] : ['run', 'test'], killedAfterCommit(commit));
          runId = (await app.runs())[0].runId;
          if (signal) kills++;
          for (const { key } of await calls(runId)) {
            const step = await app.step(runId, `${key}/main/say`);
            if (step?.status === 'completed' && !finished.has(step.key)) finished.set(step.key, step.output.stdout);
          }
          if ((await app.report(runId)).status === 'completed') break;
        }
        if (await app.isStranded(runId)) await app.resume(runId);
        const report = await settled(runId);
        expect(report).toMatchObject({ status: 'completed', value: { wrong: [] } });
        const { got } = report.value;
        expect([new Set(got).size, report.calls.length]).toEqual([got.length, got.length]);
        expect(ran()).toEqual(expect.arrayContaining(got));
        for (const [key, stdout] of finished) {
          expect((await app.step(runId, key)).output.stdout).toBe(stdout);
          expect(got).toContain(stdout);
        }
        // A command may run twice only where a kill cut it off.
        const cutOff = (await Promise.all(report.calls.map(({ key }) => app.step(runId, `${key}/main/say`)))).map(
          ({ tries }) => tries.length - 1,
        );
        expect(ran().length).toBeLessThanOrEqual(got.length + cutOff.reduce((sum, more) => sum + more));
      },
    );
    await fc.assert(property, { numRuns: 4, endOnFailure: true });
    expect(kills).toBeGreaterThan(2);
  },
);
