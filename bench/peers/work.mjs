import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeSync } from 'node:fs';
import { text } from 'node:stream/consumers';

const WARM_UPS = 3;

/** What this process is to run. Its working folder is new, and holds the files that `read` steps read. */
const order = JSON.parse(process.argv[2]);

/** A cold start is timed from outside. */
const tell = (message) => order.cold || writeSync(3, `${JSON.stringify(message)}\n`);

/** What a peer's step does. Each gives what Baton's step of that kind gives. */
export const works = {
  empty: async () => ({ completed: true }),
  read: async (id) => ({ content: readFileSync(`${id}.txt`, 'utf8') }),
  async shell() {
    const child = spawn('/bin/sh', ['-c', 'echo ok']);
    const [stdout, stderr, [exitCode]] = await Promise.all([
      text(child.stdout),
      text(child.stderr),
      once(child, 'close'),
    ]);
    return { stdout: stdout.trim(), stderr, exitCode };
  },
};

const isRight = {
  empty: (output) => output?.completed === true,
  read: (output, id) => output?.content === readFileSync(`${id}.txt`, 'utf8'),
  shell: (output) => output?.stdout.trim() === 'ok',
};

const idsOf = (size) => Array.from({ length: size }, (_, index) => `s${index}`);

/**
 * `build` gives a function that makes one whole run. That in turn gives a function that fetches the steps' outputs by
 * id, so neither building nor checking is timed. `stored` gives the bytes in a database that is not in the folder.
 */
export async function measure(build, stored) {
  const { shape, kind, size, runs, rounds, cold } = order;
  if (!cold) {
    const small = await build({ name: 'small', shape, kind: kind === 'read' ? 'empty' : kind, ids: idsOf(3) });
    for (let count = 0; count < WARM_UPS; count++) await small();
  }
  const ids = idsOf(size);
  const run = await build({ name: 'timed', shape, kind, ids });
  const before = cold ? 0 : await stored?.();
  for (let round = 0; round < rounds; round++) {
    tell({ type: 'began' });
    const [start, results] = [performance.now(), []];
    for (let count = 0; count < runs; count++) results.push(await run());
    tell({ type: 'ended', ms: performance.now() - start, peak: process.resourceUsage().maxRSS / 1024 });
    for (const outputsOf of results) {
      const outputs = await outputsOf();
      const wrong = ids.find((id) => !isRight[kind](outputs[id], id));
      if (wrong) throw new Error(`Step ${wrong} gave ${JSON.stringify(outputs[wrong])?.slice(0, 200)}.`);
    }
  }
  if (stored && !cold) tell({ type: 'stored', bytes: (await stored()) - before });
  process.exit();
}
