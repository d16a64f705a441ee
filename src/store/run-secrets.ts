import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { credentialsInEnvironment } from '../effects/masker.ts';
import { isSpillFile, runFolder } from '../effects/run-files.ts';
import type { RunStart } from '../engine/interpret.ts';
import { runTitleOf } from '../model/history/title.ts';
import { isObject, type Json, type JsonObject } from '../model/json.ts';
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
const SET_BODY = 'UPDATE baton_batches SET body = ? WHERE id = (? << 32 | ?)';
const SET_TITLE = "UPDATE baton_runs SET about = json_set(about, '$.title', ?) WHERE n = ?";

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
  /** The stored inputs hold no secret that these do not. */
  private shownInputs: JsonObject;

  /** `dataDir` holds the run's folder. */
  constructor(
    { database, keyring }: { database: Database; keyring: Keyring },
    { vault, start, lease, dataDir }: { vault: Vault; start: RunStart; lease: Lease; dataDir: string },
  ) {
    [this.database, this.vault, this.start, this.lease] = [database, vault, start, lease];
    [this.keyring, this.shownInputs] = [keyring, start.inputs];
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

  /** Lists show a run's inputs and its title while it works, so those do not wait until it comes to rest. */
  remaskStart(): void {
    const { database, vault, lease, start } = this;
    if (vault.masker.json(this.shownInputs) === this.shownInputs) return;
    const body = database.value<string>('SELECT body FROM baton_batches WHERE id = ? << 32', lease.n)!;
    const stored = vault.resealStart(start, JSON.parse(body) as StoredStart);
    if (JSON.stringify(stored) !== body)
      database.overwrite(() => {
        database.run(SET_BODY, JSON.stringify(stored), lease.n, 0);
        const source = database.value<string>('SELECT source FROM baton_runs WHERE n = ?', lease.n)!;
        database.run(SET_TITLE, runTitleOf(vault.maskDefinition(start.workflow), stored.inputs, source), lease.n);
      });
    this.shownInputs = stored.inputs;
  }

  /** Masks all of the run in the database again. Returns whether that changed anything. */
  remaskJournal(): boolean {
    const { database, vault, lease } = this;
    if (!vault.hasLearnt) return false;
    this.remaskStart();
    const changes: [sql: string, ...values: (string | number)[]][] = [];
    const sql = `SELECT id & 4294967295 AS seq, body FROM baton_batches
                 WHERE id >= (?1 << 32 | ?2) AND id < (?1 + 1) << 32 ORDER BY id LIMIT ${BATCHES_A_PAGE}`;
    for (let from = 1, rows; (rows = database.all<{ seq: number; body: string }>(sql, lease.n, from)).length > 0;)
      for (const { seq, body } of rows) {
        from = seq + 1;
        const masked = JSON.stringify((JSON.parse(body) as StoredEvent[]).map((event) => vault.reseal(event)));
        if (masked !== body) changes.push([SET_BODY, masked, lease.n, seq]);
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
