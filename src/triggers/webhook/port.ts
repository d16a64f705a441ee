import { once } from 'node:events';
import { createServer, type AddressInfo } from 'node:net';
import { BatonError } from '../../model/errors.ts';
import type { TriggerHost } from '../source.ts';

export const LOOPBACK = '127.0.0.1';
const LAST_PORT = 65_535;
const [ASSIGNED, LISTENING] = ['webhook/port/', 'webhook/listening/'];

/** Undefined where the port cannot be had. For 0 the system chooses one. */
async function probe(port: number): Promise<number | undefined> {
  const server = createServer((socket) => socket.destroy());
  try {
    await once(server.listen(port, LOOPBACK), 'listening');
    return (server.address() as AddressInfo).port;
  } catch {
    return undefined;
  } finally {
    await once(server.close(), 'close');
  }
}

/** The port that this workspace keeps for as long as the setting stays, whichever workspaces are open. */
export async function assignedPort({ root, userStore, webhook }: TriggerHost): Promise<number> {
  const name = `${ASSIGNED}${webhook.port} ${root}`;
  const isOthers = (port: number): boolean =>
    [...userStore.under<number>(ASSIGNED)].some(
      ([key, taken]) => taken === port && key.slice(key.indexOf(' ') + 1) !== root,
    );
  const keep = (port: number): number | undefined => {
    if (userStore.get(name) === undefined && !isOthers(port)) userStore.put(name, port);
    return userStore.get<number>(name);
  };
  let kept = userStore.get<number>(name);
  for (let next = webhook.port; kept === undefined; next &&= next + 1) {
    if (!Number.isInteger(next) || next > LAST_PORT)
      throw new BatonError(
        'bad-setting',
        `There is no port for webhooks from ${webhook.port} up. Set baton.webhookPort or BATON_WEBHOOK_PORT to a whole number below ${LAST_PORT}.`,
      );
    if (isOthers(next)) continue;
    // The setting is given even while something else holds it: senders expect it, so that is reported instead.
    const port = next > 0 && next === webhook.port ? next : await probe(next);
    if (port !== undefined) kept = await userStore.transaction(() => keep(port));
    else if (next === 0) throw new BatonError('no-port', `Baton cannot listen on ${LOOPBACK} for webhooks.`);
  }
  return kept;
}

/** A terminal does not see the editor's settings, so the process that listens says where it does. */
export function announcePort({ root, userStore }: TriggerHost, port: number | undefined): Promise<void> {
  return userStore.set(`${LISTENING}${root}`, port);
}

export async function currentPort(host: TriggerHost): Promise<number> {
  const [announced, assigned] = [host.userStore.get<number>(`${LISTENING}${host.root}`), await assignedPort(host)];
  // A process that was killed leaves its announcement behind, but its port is free.
  return announced !== undefined && announced !== assigned && !(await probe(announced)) ? announced : assigned;
}
