import { resolve } from 'node:path';
import type { JsonObject } from '../model/json.ts';
import { limits } from '../model/limits.ts';
import { logKeyOf, type Key } from '../model/run/keys.ts';
import type { Usage } from '../model/run/usage.ts';
import { credentialsIn } from '../model/secrets/variables.ts';
import type { Effect } from '../model/steps/effect.ts';
import type { Reporter } from '../runtime/reporter.ts';
import type { Capture, EffectContext, EffectHost } from './context.ts';
import type { Masker } from './masker.ts';
import { appender, runFile } from './run-files.ts';
import { openTryLog } from './try-log.ts';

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
  own: Pick<EffectContext, 'signal' | 'ask' | 'offTheClock' | 'spend'>,
  { secretOutputs, place }: Pick<Effect, 'secretOutputs' | 'place'> = {},
): { context: EffectContext; close(output: JsonObject | undefined): void } {
  const { host, runId, key, masker } = scope;
  const closers: (() => void)[] = [];
  const log = openTryLog(() => runFile(host.dataDir, runId, logKeyOf(key), 'log'), masker, secretOutputs);
  let closed = false;
  let spills = 0;

  function capture(): Capture {
    let pieces: (string | Uint8Array)[] = [];
    let bytes = 0;
    let spill: { file: string; write(data: string | Uint8Array): void } | undefined;
    return {
      write(data) {
        if (closed) return;
        bytes += Buffer.byteLength(data);
        pieces.push(data);
        if (bytes <= limits.outputBytes) return;
        if (!spill) {
          const file = runFile(host.dataDir, runId, key, `${++spills}.txt`);
          const out = appender(() => file);
          closers.push(() => out.close());
          // Later steps read it, so it is masked only once the run is at rest: see `SpillFiles`.
          spill = { file, write: (piece) => out.write(piece) };
        }
        for (const piece of pieces) spill.write(piece);
        pieces = [];
      },
      end: () => (spill ? { $oversize: true, bytes, file: spill.file } : (pieces as string[]).join('')),
    };
  }

  function learnSecrets(values: string[]): void {
    for (const secret of values) if (masker.add(secret)) scope.keepSecret(secret);
  }

  const workspace = place?.worktree?.dir ?? host.root;
  const context: EffectContext = {
    host,
    runId,
    key,
    workspace,
    dir: place?.cwd ? resolve(workspace, ...place.cwd) : workspace,
    worktree: place?.worktree?.top,
    artifacts: place?.artifacts,
    preparation: place?.preparation,
    checkpoints: place?.checkpoints,
    ...own,
    openLog: () => log.open(),
    capture,
    mask: (text) => masker.text(text),
    note: (handle) => scope.note(handle),
    secrets: () => masker.known(),
    hold: (hold) => scope.hold(hold),
    messages: () => scope.messages(),
    heard: (message, taken) => scope.heard(message, taken),
    readEnv: (name, value) => learnSecrets(credentialsIn(name, value)),
    learnSecrets,
  };
  return {
    context,
    close(output) {
      closed = true;
      for (const close of closers) close();
      log.close(output);
    },
  };
}
