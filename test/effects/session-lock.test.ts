import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { withSessionLock } from '../../src/effects/agent/session-lock.ts';
import { emptyRoot } from '../support/effect-context.ts';

function contextIn(home) {
  let queues;
  return { host: { home, shared: (create) => (queues ??= create()) }, signal: new AbortController().signal };
}

test('steps that share a session run one at a time, also from two workspaces of one process', async () => {
  const home = emptyRoot();
  const [here, there] = [contextIn(home), contextIn(home)];
  const seen = [];
  const prompt = (ms) => async () => {
    seen.push('asked');
    await sleep(ms);
    seen.push('answered');
  };
  await Promise.all([
    withSessionLock(here, 's', prompt(400)),
    withSessionLock(there, 's', prompt(0)),
    withSessionLock(here, 's', prompt(0)),
  ]);
  expect(seen.join(' ')).toBe('asked answered asked answered asked answered');
});
