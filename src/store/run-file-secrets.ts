import {
  closeSync,
  existsSync,
  linkSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  renameSync,
  rmSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { StringDecoder } from 'node:string_decoder';
import type { Masker } from '../effects/masker.ts';
import { appender, SPILL_NAME } from '../effects/run-files.ts';
import { MASK } from '../model/templates/render.ts';
import { SEAL_OVERHEAD, type Keyring } from './keyring.ts';

const CHUNK_BYTES = 1024 * 1024;

type Write = (data: string | Uint8Array) => void;

function eachChunk(file: string, size: number, take: (chunk: Buffer) => void): void {
  const [descriptor, buffer] = [openSync(file, 'r'), Buffer.allocUnsafe(size)];
  try {
    for (let length; (length = readSync(descriptor, buffer)) > 0;) take(buffer.subarray(0, length));
  } finally {
    closeSync(descriptor);
  }
}

/** A reader sees the old file or the new one, never a part. */
function replace(file: string, fill: (write: Write) => void): void {
  const draft = `${file}.${process.pid}.draft`;
  const out = appender(() => draft);
  try {
    rmSync(draft, { force: true });
    out.write('');
    fill((data) => out.write(data));
    out.close();
    renameSync(draft, file);
  } finally {
    out.close();
    rmSync(draft, { force: true });
  }
}

/** Returns whether masking changed anything. */
function mask(file: string, masker: Masker, write?: Write): boolean {
  const decoder = new StringDecoder();
  let [unmatched, changed] = ['', false];
  const stream = masker.stream((text) => {
    changed ||= !unmatched.startsWith(text);
    unmatched = changed ? '' : unmatched.slice(text.length);
    write?.(text);
  });
  const take = (text: string): void => {
    unmatched += text;
    stream.write(text);
  };
  eachChunk(file, CHUNK_BYTES, (chunk) => take(decoder.write(chunk)));
  take(decoder.end());
  stream.end();
  return changed || unmatched !== '';
}

const filesIn = (folder: string, name: RegExp): string[] =>
  existsSync(folder) ? readdirSync(folder).flatMap((each) => (name.test(each) ? join(folder, each) : [])) : [];

/**
 * Keeps the credentials of a process that drives a run. Any program may write one to a file, and whoever looks at the
 * run's changes may have another environment. They are not in the journal, so the run resumes without the key.
 */
export function keepCredentials(keyring: Keyring, folder: string, epoch: number, credentials: string[]): void {
  if (credentials.length > 0)
    replace(join(folder, `${epoch}.credentials`), (write) => write(keyring.seal(credentials)));
}

export const keptCredentials = (keyring: Keyring, folder: string): string[] =>
  filesIn(folder, /^\d+\.credentials$/).flatMap((file) => keyring.unseal<string[]>(readFileSync(file, 'utf8')));

/** Masks a run's logs again, for the secrets that it learnt after they were written. */
export function remaskLogs(folder: string, masker: Masker): void {
  for (const file of filesIn(folder, /\.log$/))
    if (mask(file, masker)) replace(file, (write) => mask(file, masker, write));
}

/**
 * The files of a run's oversize outputs. Steps read them by name, so while a process drives the run they hold the true
 * bytes. When it waits or has ended, one with a secret is masked, and its true bytes lie beside it, encrypted.
 * A rerun or a pin reads the files of another run, so a driver leaves a `.hold` file, and the last to go does the masking.
 */
export class SpillFiles {
  private readonly keyring: Keyring;
  private readonly folder: string;
  private readonly borrowed: string[];
  private readonly hold: string;

  /** `folder` is named for the run, and `epoch` is that of its lease. */
  constructor(keyring: Keyring, folder: string, borrowed: string[], epoch: number) {
    [this.keyring, this.folder, this.borrowed] = [keyring, folder, borrowed];
    this.hold = `${basename(folder)}.${epoch}.hold`;
  }

  reveal(): void {
    const files = [...filesIn(this.folder, SPILL_NAME), ...this.borrowed];
    for (const folder of new Set(files.map((file) => dirname(file)))) {
      const earlier = filesIn(folder, /\.hold$/).filter((hold) => basename(hold).startsWith(basename(this.folder)));
      replace(join(folder, this.hold), () => undefined);
      for (const hold of earlier) rmSync(hold, { force: true });
    }
    for (const file of files.filter((each) => existsSync(`${each}.sealed`)))
      try {
        replace(file, (write) =>
          eachChunk(`${file}.sealed`, CHUNK_BYTES + SEAL_OVERHEAD, (chunk) => write(this.keyring.unsealBytes(chunk))),
        );
      } catch (error) {
        // A step must fail rather than read masked data.
        rmSync(file, { force: true });
        throw error;
      }
  }

  conceal(masker: Masker): void {
    const own = filesIn(this.folder, SPILL_NAME);
    for (const file of masker.isEmpty ? [] : own) this.seal(file, masker);
    const files = [...own, ...this.borrowed];
    for (const file of files) rmSync(join(dirname(file), this.hold), { force: true });
    for (const file of files) {
      if (!existsSync(`${file}.masked`) || filesIn(dirname(file), /\.hold$/).length > 0) continue;
      const draft = `${file}.${process.pid}.draft`;
      linkSync(`${file}.masked`, draft);
      renameSync(draft, file);
      // Renaming one link onto another of the same file does nothing.
      rmSync(draft, { force: true });
    }
  }

  private seal(file: string, masker: Masker): void {
    // `secretOutputs` makes a secret of the file's name where it means all that is in it.
    const isWhole = masker.text(file) === MASK;
    if (!isWhole && !mask(file, masker)) return;
    if (!existsSync(`${file}.sealed`))
      replace(`${file}.sealed`, (write) =>
        eachChunk(file, CHUNK_BYTES, (chunk) => write(this.keyring.sealBytes(chunk))),
      );
    replace(`${file}.masked`, (write) => (isWhole ? write(MASK) : mask(file, masker, write)));
  }
}
