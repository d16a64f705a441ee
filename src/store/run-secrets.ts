import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { credentialsInEnvironment } from '../effects/masker.ts';
import { isSpillFile, runFolder } from '../effects/run-files.ts';
import type { RunStart } from '../engine/interpret.ts';
import { isObject, type Json } from '../model/json.ts';
import { isOversize } from '../model/steps/effect.ts';
import type { Step } from '../model/steps/registry.ts';
import { allSteps } from '../model/workflow/workflow.ts';
import type { Database } from './database.ts';
import type { StoredEvent, StoredStart } from './history.ts';
import type { Lease } from './journal.ts';
import type { Keyring } from './keyring.ts';
import { keepCredentials, keptCredentials, remaskLogs, SpillFiles } from './run-file-secrets.ts';
import type { StoredSignal, Vault } from './vault.ts';

const BATCHES_A_PAGE = 200;

function filesNamedIn(value: Json | undefined): string[] {
  if (isOversize(value)) return [value.file];
  return Array.isArray(value) || isObject(value) ? Object.values(value).flatMap(filesNamedIn) : [];
}

/**
 * Tidies up after a run's secrets whenever it comes to rest. A value can turn out to be a secret after it was stored, as
 * when a later step gives it to a workflow that it chose, and an oversize output lies in clear while steps may read it.
 */
export class RunSecrets {
  readonly vault: Vault;
  readonly lease: Lease;
  private readonly database: Database;
  private readonly keyring: Keyring;
  private readonly start: RunStart;
  private readonly folder: string;
  private readonly spills: SpillFiles;

  /** `dataDir` holds the run's folder. */
  constructor(
    { database, keyring }: { database: Database; keyring: Keyring },
    { vault, start, lease, dataDir }: { vault: Vault; start: RunStart; lease: Lease; dataDir: string },
  ) {
    [this.database, this.vault, this.start, this.lease] = [database, vault, start, lease];
    this.keyring = keyring;
    this.folder = runFolder(dataDir, start.runId);
    const borrowed = filesNamedIn(start.presets).filter((file) => isSpillFile(dataDir, file) && existsSync(file));
    this.spills = new SpillFiles(keyring, this.folder, [...new Set(borrowed)], lease.epoch);
  }

  revealFiles(): void {
    this.spills.reveal();
  }

  /** For a run whose changes can be shown. A rerun's include those of the run that it goes on from. */
  keepEnvironment(env: NodeJS.ProcessEnv): void {
    const { keyring, folder } = this;
    const { baseline, checkpoints, workflow } = this.start;
    const mayUseWorktree = (step: Step): boolean =>
      step.type === 'script' || (step.type === 'agent' && Boolean(step.worktree));
    if (!baseline && !checkpoints && !allSteps(workflow).some(mayUseWorktree)) return;
    const inherited = baseline?.inheritFrom ? keptCredentials(keyring, join(folder, '..', baseline.inheritFrom)) : [];
    keepCredentials(keyring, folder, this.lease.epoch, [...new Set([...inherited, ...credentialsInEnvironment(env)])]);
  }

  concealFiles(): void {
    this.spills.conceal(this.vault.masker);
    if (this.vault.hasLearnt) remaskLogs(this.folder, this.vault.masker);
  }

  /** Masks all of the run in the database again. Returns whether that changed anything. */
  remaskJournal(): boolean {
    const { database, vault, lease } = this;
    if (!vault.hasLearnt) return false;
    const changes: [sql: string, ...values: (string | number)[]][] = [];
    const sql = `SELECT id & 4294967295 AS seq, body FROM baton_batches
                 WHERE id >= (?1 << 32 | ?2) AND id < (?1 + 1) << 32 ORDER BY id LIMIT ${BATCHES_A_PAGE}`;
    for (let from = 0, rows; (rows = database.all<{ seq: number; body: string }>(sql, lease.n, from)).length > 0;)
      for (const { seq, body } of rows) {
        from = seq + 1;
        const stored = JSON.parse(body) as StoredEvent[] | StoredStart;
        const masked = JSON.stringify(
          Array.isArray(stored) ? stored.map((event) => vault.reseal(event)) : vault.resealStart(this.start, stored),
        );
        if (masked !== body)
          changes.push(['UPDATE baton_batches SET body = ? WHERE id = (? << 32 | ?)', masked, lease.n, seq]);
      }
    for (const { key, body } of database.all<StoredSignal>('SELECT * FROM baton_signals WHERE run = ?', lease.n)) {
      const masked = vault.resealSignal(body);
      if (masked !== body)
        changes.push(['UPDATE baton_signals SET body = ? WHERE run = ? AND key = ?', masked, lease.n, key]);
    }
    if (changes.length > 0) database.overwrite(() => changes.forEach((change) => database.run(...change)));
    return changes.length > 0;
  }
}
