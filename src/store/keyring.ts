import { createCipheriv, createDecipheriv, createHash, createHmac, randomBytes } from 'node:crypto';
import { existsSync, linkSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { BatonError, codeOf, messageOf } from '../model/errors.ts';

const CIPHER = 'aes-256-gcm';
const [NONCE_BYTES, TAG_BYTES, SHORTEST_KEY] = [12, 16, 32];
/** How many bytes sealing adds. */
export const SEAL_OVERHEAD = NONCE_BYTES + TAG_BYTES;

const digest = (text: string): Buffer => createHash('sha256').update(text).digest();

/** The keys that this user has: the one that is set, if any, and the one that Baton makes for them. */
export class Keyring {
  /** The key that is set, or empty. */
  readonly configured: string;
  private readonly file: string;
  private readonly relocate: (json: string) => string;
  private own: Buffer | undefined;

  /** `relocate` mends the paths in what is unsealed, where the history has moved. */
  constructor(home: string, configured: string, relocate = (json: string): string => json) {
    this.relocate = relocate;
    this.file = join(home, 'key');
    this.configured = configured;
  }

  /** Call it before taking on a run, so that sealing cannot fail in the middle of one. */
  check(): void {
    if (this.configured && this.configured.length < SHORTEST_KEY)
      throw new BatonError(
        'bad-key',
        `WORKFLOW_ENCRYPTION_KEY is too short. Give it ${SHORTEST_KEY} characters, or unset it.`,
      );
  }

  seal(value: unknown): string {
    return this.sealBytes(Buffer.from(JSON.stringify(value))).toString('base64');
  }

  unseal<Value>(sealed: string): Value {
    return JSON.parse(this.relocate(this.unsealBytes(Buffer.from(sealed, 'base64')).toString())) as Value;
  }

  sealBytes(bytes: Buffer): Buffer {
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv(CIPHER, this.configured ? digest(this.configured) : this.ownKey(), nonce);
    const body = [cipher.update(bytes), cipher.final()];
    return Buffer.concat([nonce, cipher.getAuthTag(), ...body]);
  }

  /** Both keys are tried, so that setting one does not lock away earlier runs. */
  unsealBytes(bytes: Buffer): Buffer {
    for (const key of [this.configured && digest(this.configured), existsSync(this.file) && this.ownKey()]) {
      if (!key) continue;
      try {
        const decipher = createDecipheriv(CIPHER, key, bytes.subarray(0, NONCE_BYTES));
        decipher.setAuthTag(bytes.subarray(NONCE_BYTES, SEAL_OVERHEAD));
        return Buffer.concat([decipher.update(bytes.subarray(SEAL_OVERHEAD)), decipher.final()]);
      } catch {
        continue;
      }
    }
    const remedy = `Set WORKFLOW_ENCRYPTION_KEY to the key that it started with or, if none was set, restore ${this.file}.`;
    throw new BatonError(
      'wrong-key',
      `This run's secrets were encrypted with another key. ${remedy} Nothing was changed.`,
    );
  }

  /** An HMAC under this user's own key, so that a database from elsewhere cannot pass for theirs. */
  sign(text: string): string {
    return createHmac('sha256', this.ownKey()).update(text).digest('base64url').slice(0, 22);
  }

  private ownKey(): Buffer {
    if (!this.own && !existsSync(this.file)) this.create();
    return (this.own ??= digest(readFileSync(this.file, 'utf8').trim()));
  }

  /** A hard link is atomic, and never replaces the key of a process that was quicker. */
  private create(): void {
    const draft = `${this.file}.${randomBytes(6).toString('hex')}`;
    try {
      mkdirSync(join(this.file, '..'), { recursive: true, mode: 0o700 });
      writeFileSync(draft, randomBytes(32).toString('hex'), { mode: 0o600, flush: true });
      linkSync(draft, this.file);
    } catch (error) {
      if (codeOf(error) === 'EEXIST' && existsSync(this.file)) return;
      throw new BatonError(
        'no-home',
        `Baton cannot keep its key: ${messageOf(error)}. Set BATON_HOME to a folder that you can write to.`,
      );
    } finally {
      if (existsSync(draft)) rmSync(draft);
    }
  }
}
