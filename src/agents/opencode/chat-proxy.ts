import path from 'node:path';
import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { type AddressInfo, connect, createServer } from 'node:net';
import { pipeline } from 'node:stream';
import writeFileAtomic from 'write-file-atomic';
import type { Address } from '../backend.ts';

const fileOf = (stateDir: string, id: string): string => path.join(stateDir, 'servers', `${path.basename(id)}.json`);

type Card = Address & { pid: number };

function isLive({ pid }: Card): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** A process that was killed leaves its card behind. */
function sweep(folder: string): void {
  for (const name of readdirSync(folder).filter((name) => name.endsWith('.json')))
    try {
      const file = path.join(folder, name);
      if (!isLive(JSON.parse(readFileSync(file, 'utf8')) as Card)) rmSync(file);
    } catch {
      // Its owner, or another sweep, removed it first.
    }
}

/**
 * A second port to a server, by which chats come in, so that each open connection can `hold` the server.
 * Other processes find it on a card that only this user can read. Returns the function that shuts it.
 */
export async function openDoor(
  stateDir: string,
  id: string,
  { url, password }: Address,
  hold: () => () => void,
): Promise<() => void> {
  const { hostname, port } = new URL(url);
  const door = createServer({ noDelay: true }, (visitor) => {
    visitor.on('close', hold());
    pipeline(visitor, connect({ host: hostname, port: Number(port), noDelay: true }), visitor, () => visitor.destroy());
  });
  await once(door.listen(0, hostname).unref(), 'listening');
  const card: Card = { url: `http://${hostname}:${(door.address() as AddressInfo).port}`, password, pid: process.pid };
  const file = fileOf(stateDir, id);
  mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
  sweep(path.dirname(file));
  await writeFileAtomic(file, JSON.stringify(card), { mode: 0o600, fsync: false });
  return () => {
    door.close();
    rmSync(file, { force: true });
  };
}

/** Undefined once that server is gone. */
export async function addressBehind(stateDir: string, id: string): Promise<Address | undefined> {
  const text = await readFile(fileOf(stateDir, id), 'utf8').catch(() => undefined);
  const card = text === undefined ? undefined : (JSON.parse(text) as Card);
  return card && isLive(card) ? card : undefined;
}
