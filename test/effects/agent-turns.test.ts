import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { inTurn } from '../../src/effects/agent/session-lock.ts';
import { emptyRoot } from '../support/effect-context.ts';

function contextIn(home) {
  let queues;
  return { host: { home, shared: (create) => (queues ??= create()) }, signal: new AbortController().signal };
}

test('steps that share a session take turns, also from two workspaces of one process', async () => {
  const home = emptyRoot();
  const [here, there] = [contextIn(home), contextIn(home)];
  const seen = [];
  const prompt = (ms) => async () => {
    seen.push('asked');
    await sleep(ms);
    seen.push('answered');
  };
  await Promise.all([inTurn(here, 's', prompt(400)), inTurn(there, 's', prompt(0)), inTurn(here, 's', prompt(0))]);
  expect(seen.join(' ')).toBe('asked answered asked answered asked answered');
});
