import { randomBytes } from 'node:crypto';
import { BatonError } from '../../model/errors.ts';
import type { TriggerHost } from '../source.ts';

export const randomSecret = (): string => randomBytes(32).toString('hex');

/** Signed, so that a database from another user or folder brings no secret with it. */
const nameOf = ({ keyring, root }: TriggerHost, id: string): string =>
  `webhook/secret/${keyring.sign(`${root}\nwebhook ${id}`)}`;

/** Never cached, because any process may replace it. Throws where this user's keys cannot open it. */
export function readSecret(host: TriggerHost, id: string): string | undefined {
  const name = nameOf(host, id);
  const sealed = host.store.get<string>(name);
  if (sealed === undefined) return undefined;
  try {
    const opened = host.keyring.unseal<{ name: string; secret: string }>(sealed);
    return opened.name === name ? opened.secret : undefined;
  } catch {
    throw new BatonError(
      'wrong-key',
      `The webhook secret of "${id}" was encrypted with another key. Set WORKFLOW_ENCRYPTION_KEY to that key, or regenerate the secret.`,
    );
  }
}

export function ensureSecret(host: TriggerHost, id: string, regenerate: boolean): Promise<string> {
  host.keyring.check();
  return host.store.transaction(() => {
    const kept = regenerate ? undefined : readSecret(host, id);
    if (kept !== undefined) return kept;
    const [name, secret] = [nameOf(host, id), randomSecret()];
    host.store.put(name, host.keyring.seal({ name, secret }));
    return secret;
  });
}
