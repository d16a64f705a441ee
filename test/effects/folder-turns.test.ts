import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { inTurn } from '../../src/effects/agent/folder-turns.ts';
import { effectContext, emptyRoot } from '../support/effect-context.ts';

function scene() {
  const root = emptyRoot();
  const began = [];
  /** An agent that writes until it is told to `end`. */
  function writer(name, runId, folder = '.', env = {}) {
    const context = Object.assign(effectContext(root), { runId, offTheClock: (wait) => wait });
    Object.assign(context.host, { home: join(root, 'home'), env });
    let finish;
    const finished = new Promise((resolve) => (finish = resolve));
    const done = inTurn(context, join(root, folder), () => (began.push(name), finished));
    const arrived = vi.waitUntil(() => began.includes(name) || context.held, {
      interval: 5,
      timeout: 30_000,
    });
    return arrived.then(() => ({ end: () => (finish(), done) }));
  }
  return { root, began, writer };
}

test('runs write in the order in which they asked, and never wait for themselves or for another folder', async () => {
  const { began, writer } = scene();
  const first = await writer('first', 'A', 'src');
  const apart = await writer('apart', 'D', 'src-two');
  await apart.end();
  const second = await writer('second', 'B');
  const third = await writer('third', 'C', 'src/deep');
  const again = await writer('again', 'A', 'src');
  expect(began).toEqual(['first', 'apart', 'again']);
  await Promise.all([third, second, first, again].map(({ end }) => end()));
  expect(began.slice(3)).toEqual(['second', 'third']);
});

test('a run waits neither for a process that is gone nor for the agent that started it', async () => {
  const { root, began, writer } = scene();
  mkdirSync(join(root, 'home/writers'), { recursive: true });
  const dead = { runId: 'X', folder: root, process: { pid: process.pid, boot: 'earlier' }, number: 1, writes: true };
  writeFileSync(join(root, 'home/writers/dead'), JSON.stringify(dead));
  const caller = await writer('caller', 'A');
  const called = await writer('called', 'B', '.', { BATON_AGENT_OF: String(process.pid) });
  expect(began).toEqual(['caller', 'called']);
  await Promise.all([caller.end(), called.end()]);
});
