import { execFileSync, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { chmodSync, chownSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { installPostgres } from './install.mjs';

const NOBODY = 65534;

async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

/** A new server with its default settings, on loopback and behind a password. */
export async function startPostgres(): Promise<{ url: string; stop(): Promise<void> }> {
  const base = mkdtempSync(join(tmpdir(), 'baton-postgres-'));
  const remove = (): void => rmSync(base, { recursive: true, force: true, maxRetries: 5 });
  process.on('exit', remove);
  const cwd = join(base, 'server');
  mkdirSync(cwd, { mode: 0o700 });
  // Postgres refuses to run as root, and another user cannot enter root's cache folder, so root installs it here.
  const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : undefined;
  const prefix = await installPostgres(user && base);
  if (user) {
    chmodSync(base, 0o711);
    chownSync(cwd, NOBODY, NOBODY);
  }
  const [password, port, options] = [randomUUID(), await freePort(), { cwd, env: { LC_ALL: 'C' }, ...user }];
  writeFileSync(join(cwd, 'password'), password);
  const setup = ['-D', 'data', '-U', 'bench', '-E', 'UTF8', '-A', 'scram-sha-256', '--pwfile=password', '--no-sync'];
  execFileSync(join(prefix, 'bin/initdb'), setup, { ...options, encoding: 'utf8' });

  const args = ['-D', 'data', '-h', '127.0.0.1', '-p', String(port), '-k', ''];
  const server = spawn(join(prefix, 'bin/postgres'), args, { ...options, stdio: ['ignore', 'ignore', 'pipe'] });
  const quit = (): boolean => server.kill('SIGQUIT');
  process.prependListener('exit', quit);
  const exited = once(server, 'exit');
  await new Promise((resolve, reject) => {
    const log: string[] = [];
    createInterface(server.stderr).on('line', (line) =>
      line.includes('ready to accept') ? resolve(0) : log.push(line),
    );
    exited.then(() => reject(new Error(`Postgres did not start:\n${log.join('\n')}`)), reject);
  });
  return {
    url: `postgresql://bench:${password}@127.0.0.1:${port}/postgres`,
    async stop() {
      quit();
      await exited;
      remove();
    },
  };
}
