import { mkdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Payload, PayloadCodec } from '@temporalio/common';
import { BatonError, messageOf } from '../model/errors.ts';
import type { Keyring } from '../store/keyring.ts';

/** A history may hold 50 MB, and a message 4 MB, which a thousand pending activities share. */
const MOST_INLINE_BYTES = 2048;
const [SEALED, STORED] = ['baton/sealed', 'baton/stored'];

const payloadOf = (encoding: string, text: string): Payload => ({
  metadata: { encoding: Buffer.from(encoding) },
  data: Buffer.from(text),
});
const textOf = (bytes: Uint8Array | null | undefined): string => Buffer.from(bytes ?? []).toString();

/** Encrypts all that goes to Temporal, and leaves what is large in `store`, under a name that its content gives. */
export function codecFor(keyring: Keyring, store: string): PayloadCodec {
  const folder = join(store, 'payloads');

  async function encode({ metadata, data }: Payload): Promise<Payload> {
    const plain = [textOf(metadata?.encoding), textOf(data)];
    const sealed = keyring.seal(plain);
    if (sealed.length <= MOST_INLINE_BYTES) return payloadOf(SEALED, sealed);
    const name = Buffer.from(keyring.sign(plain.join()), 'base64url').toString('hex');
    const { default: writeFileAtomic } = await import('write-file-atomic');
    await mkdir(folder, { recursive: true });
    await writeFileAtomic(join(folder, name), sealed, { fsync: false });
    return payloadOf(STORED, name);
  }

  function stored(name: string): Promise<string> {
    return readFile(join(folder, name.replace(/\W/g, '')), 'utf8').catch((error: unknown) => {
      const remedy = 'Give every machine the same BATON_TEMPORAL_STORE.';
      throw new BatonError('no-payload', `A part of this run is not in the store (${messageOf(error)}). ${remedy}`);
    });
  }

  async function decode({ metadata, data }: Payload): Promise<Payload> {
    const encoding = textOf(metadata?.encoding);
    // Whoever can reach the cluster but lacks the key must not be able to start or answer a run.
    // Temporal itself writes in clear too, as on cancelling an activity that has not started, so that is no error.
    if (encoding !== SEALED && encoding !== STORED) return payloadOf('binary/null', '');
    const sealed = encoding === STORED ? await stored(textOf(data)) : textOf(data);
    return payloadOf(...keyring.unseal<[string, string]>(sealed));
  }

  return {
    encode: (payloads) => Promise.all(payloads.map(encode)),
    decode: (payloads) => Promise.all(payloads.map(decode)),
  };
}
