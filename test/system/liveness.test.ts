import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { chatProxyAddress } from '../../src/agents/opencode/chat-proxy.ts';
import { Database } from '../../src/store/database.ts';
import { LeaseOwners } from '../../src/store/lease-owners.ts';
import { tryLock } from '../../src/system/folder-lock.ts';
import { identify, livenessOf } from '../../src/system/process-identity.ts';
import { endTree } from '../../src/system/process-tree.ts';
import { emptyRoot } from '../support/effect-context.ts';

function sleeper() {
  const child = spawn('sleep', ['600'], { detached: true, stdio: 'ignore' });
  const exited = once(child, 'exit');
  const end = () => (child.kill('SIGKILL'), exited);
  onTestFinished(async () => void (await end()));
  const identity = identify(child.pid!);
  // As `identify` gives it where the process's start could not be read.
  return { identity, unproven: { ...identity, started: -1 }, end };
}

test('a process is dead once it has ended, its id is reused or the machine has restarted', async () => {
  const { identity, unproven, end } = sleeper();
  expect(livenessOf(identity)).toBe('alive');
  expect(livenessOf({ ...identity, started: 1 })).toBe('dead');
  expect(livenessOf({ ...identity, boot: 'another' })).toBe('dead');
  expect(livenessOf({ ...identity, boot: '' })).toBe('alive');
  expect(livenessOf(unproven)).toBe('unknown');
  await end();
  expect([identity, unproven, { pid: 0 }, { pid: NaN }].map(livenessOf)).toEqual(['dead', 'dead', 'dead', 'dead']);
});

test('liveness is unknown where the tool that tells it cannot be run', () => {
  const { identity } = sleeper();
  const { platform } = process;
  Object.defineProperty(process, 'platform', { value: 'win32' });
  try {
    expect(livenessOf(identity)).toBe('unknown');
  } finally {
    Object.defineProperty(process, 'platform', { value: platform });
  }
});

test('a process of unknown liveness gets no signal', async () => {
  const { identity, unproven } = sleeper();
  await endTree({ leader: unproven });
  expect(livenessOf(identity)).toBe('alive');
  await endTree({ leader: identity });
  expect(livenessOf(identity)).toBe('dead');
});

test('a process of unknown liveness keeps its lock until it is dead', async () => {
  const { unproven, end } = sleeper();
  const lock = join(emptyRoot(), 'a.lock');
  mkdirSync(lock);
  writeFileSync(join(lock, [unproven.pid, unproven.started, unproven.boot, 'x'].join('_')), '');
  expect(tryLock(lock)).toBeUndefined();
  await end();
  expect(tryLock(lock)).toBeTypeOf('function');
});

test('a process of unknown liveness, or of an unknown boot, keeps its leases until it is dead', async () => {
  const { unproven, end } = sleeper();
  const root = emptyRoot();
  const database = new Database({ file: join(root, 'a.db'), dataDir: root });
  onTestFinished(() => database.close());
  const owners = new LeaseOwners(database);
  const other = JSON.stringify({ ...owners.self, boot: '', identity: unproven });
  await owners.asOwner(() => database.run('INSERT INTO baton_hosts VALUES (?, ?, 0)', 'other', other));
  expect(owners.isGone('other')).toBe(false);
  await end();
  expect(owners.isGone('other')).toBe(true);
});

test("a chat proxy's address file that names only a process id holds until that process is dead", async () => {
  const { identity, end } = sleeper();
  const stateDir = emptyRoot();
  const address = { url: 'http://127.0.0.1:1', password: 'made up' };
  mkdirSync(join(stateDir, 'servers'));
  writeFileSync(join(stateDir, 'servers/one.json'), JSON.stringify({ ...address, pid: identity.pid }));
  expect(await chatProxyAddress(stateDir, 'one')).toMatchObject(address);
  await end();
  expect(await chatProxyAddress(stateDir, 'one')).toBeUndefined();
});
