import { limits } from '../model/limits.ts';
import { logKeyOf, type Key } from '../model/run/keys.ts';
import type { Usage } from '../model/run/usage.ts';
import type { Reporter } from '../runtime/reporter.ts';
import type { Capture, EffectContext, EffectHost } from './context.ts';
import { isSecretEnv, type Masker } from './masker.ts';
import { appender, runFile } from './run-files.ts';

/** What a runtime supplies for one try. */
export interface TryScope extends Reporter {
  host: EffectHost;
  runId: string;
  key: Key;
  masker: Masker;
  /** What an earlier process recorded of this try's usage. */
  spentBefore?: Usage;
}

/** The context of one try, and the function that closes its files. */
export function openContext(
  scope: TryScope,
  own: Pick<EffectContext, 'signal' | 'ask' | 'spend'>,
): { context: EffectContext; close(): void } {
  const { host, runId, key, masker } = scope;
  const closers: (() => void)[] = [];
  const log = appender(() => runFile(host.dataDir, runId, logKeyOf(key), 'log'));
  let closed = false;
  let spills = 0;

  function openLog(): (text: string) => void {
    const stream = masker.stream((text) => log.write(text));
    closers.push(() => stream.end());
    return (text) => void (closed || stream.write(text));
  }

  function capture(): Capture {
    let pieces: string[] = [];
    let bytes = 0;
    let spill: { file: string; write(text: string): void } | undefined;
    return {
      write(text) {
        if (closed) return;
        bytes += Buffer.byteLength(text);
        pieces.push(text);
        if (bytes <= limits.outputBytes) return;
        if (!spill) {
          const file = runFile(host.dataDir, runId, key, `${++spills}.txt`);
          const out = appender(() => file);
          const stream = masker.stream((masked) => out.write(masked));
          closers.push(
            () => stream.end(),
            () => out.close(),
          );
          spill = { file, write: (piece) => stream.write(piece) };
        }
        for (const piece of pieces) spill.write(piece);
        pieces = [];
      },
      end: () => (spill ? { $oversize: true, bytes, file: spill.file } : pieces.join('')),
    };
  }

  const context: EffectContext = {
    host,
    runId,
    key,
    ...own,
    openLog,
    capture,
    note: (handle) => scope.note(handle),
    readEnv(name, value) {
      if (isSecretEnv(name, value) && masker.add(value)) scope.keepSecret(value);
    },
  };
  return {
    context,
    close() {
      closed = true;
      for (const close of closers) close();
      log.close();
    },
  };
}
