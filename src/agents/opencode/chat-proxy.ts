import path from 'node:path';
import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { type AddressInfo, connect, createServer } from 'node:net';
import { pipeline } from 'node:stream';
import writeFileAtomic from 'write-file-atomic';
import { identify, livenessOf, type ProcessIdentity } from '../../system/process-identity.ts';
import type { Address } from './common/server.ts';

/** A proxy's address, and the process that runs it. Only this user can read the file. */
type AddressFile = Address & ProcessIdentity;

const fileOf = (stateDir: string, id: string): string => path.join(stateDir, 'servers', `${path.basename(id)}.json`);

/** A process that was killed leaves its address file behind. */
function removeStaleFiles(folder: string): void {
  for (const name of readdirSync(folder).filter((name) => name.endsWith('.json')))
    try {
      const file = path.join(folder, name);
      if (livenessOf(JSON.parse(readFileSync(file, 'utf8')) as AddressFile) === 'dead') rmSync(file);
    } catch {
      // Another process removed it first.
    }
}

/**
 * Opens a TCP proxy through which chats attach to a server, so that each open connection can `hold` the server.
 * Other processes find its address in a file. Returns the function that closes it.
 */
export async function openChatProxy(
  stateDir: string,
  serverId: string,
  { url, password }: Address,
  hold: () => () => void,
): Promise<() => void> {
  const { hostname, port } = new URL(url);
  const proxy = createServer({ noDelay: true }, (client) => {
    client.on('close', hold());
    pipeline(client, connect({ host: hostname, port: Number(port), noDelay: true }), client, () => client.destroy());
  });
  await once(proxy.listen(0, hostname).unref(), 'listening');
  const proxyUrl = `http://${hostname}:${(proxy.address() as AddressInfo).port}`;
  const content: AddressFile = { url: proxyUrl, password, ...identify(process.pid) };
  const file = fileOf(stateDir, serverId);
  mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
  removeStaleFiles(path.dirname(file));
  await writeFileAtomic(file, JSON.stringify(content), { mode: 0o600, fsync: false });
  return () => {
    proxy.close();
    rmSync(file, { force: true });
  };
}

/** Undefined once that server is gone. */
export async function chatProxyAddress(stateDir: string, serverId: string): Promise<Address | undefined> {
  const text = await readFile(fileOf(stateDir, serverId), 'utf8').catch(() => undefined);
  const content = text === undefined ? undefined : (JSON.parse(text) as AddressFile);
  return content && livenessOf(content) !== 'dead' ? content : undefined;
}
