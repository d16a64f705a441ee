import { createHash } from 'node:crypto';
import { dirname, isAbsolute, join, relative, sep } from 'node:path';
import { BatonError, isError } from '../model/errors.ts';
import { triggerInputs, type TriggerState, type WebhookAddress } from '../model/workflow/triggers.ts';
import { Database } from '../store/database.ts';
import type { RunRow } from '../store/history.ts';
import { KeyValueStore } from '../store/key-value.ts';
import { LeaderLease } from '../store/leader-lease.ts';
import type { LeaseOwners } from '../store/lease-owners.ts';
import { Dispatcher } from '../triggers/dispatcher.ts';
import { archiveOf, fire, pauseOf, unpauseOf, type FiringParts } from '../triggers/firing.ts';
import type { Armed, TriggerHost } from '../triggers/source.ts';
import type { WorkflowEntry } from './api.ts';
import type { FilesOf } from './catalog/called-files.ts';
import type { Catalog } from './catalog/catalog.ts';
import type { Consents } from './catalog/consents.ts';
import { entryOf, groupedById, type CatalogEntry } from './catalog/entry.ts';
import type { Settings } from './settings.ts';

export interface TriggerParts extends FiringParts, Pick<TriggerHost, 'env' | 'generated' | 'settled' | 'warn'> {
  /** The workspace as it was opened, which may lead through a link to `root`. */
  openedAs: string;
  catalog: Catalog;
  consents: Consents;
  owners: LeaseOwners;
  settings: Settings;
  /** Whether this process may fire triggers. */
  fires(): boolean;
  changed(): void;
}

function filesAmong(all: readonly CatalogEntry[]): FilesOf {
  let groups: Map<string, CatalogEntry[]> | undefined;
  return (id) => (groups ??= groupedById(all)).get(id)?.map(({ file }) => file) ?? [];
}

/** Which of a workspace's triggers may fire, and what a person can do about that. */
export class TriggerControl {
  readonly dispatcher: Dispatcher;
  private readonly parts: TriggerParts;
  private readonly host: TriggerHost;
  private readonly userDatabase: Database;

  constructor(parts: TriggerParts) {
    const { settings, store, owners } = parts;
    this.parts = parts;
    this.userDatabase = new Database({ file: join(settings.home, 'state.db'), dataDir: settings.home });
    this.host = {
      ...parts,
      webhook: { port: settings.webhookPort, rate: settings.webhookRate },
      userStore: new KeyValueStore(this.userDatabase),
      fire: (armed, firing) => fire(parts, armed, firing),
    };
    this.dispatcher = new Dispatcher({
      host: this.host,
      leaderLease: new LeaderLease('triggers', store, owners),
      list: () => this.list(),
      consentsChanged: () => parts.changed(),
    });
  }

  /** `all` is the catalog's whole list. */
  entriesOf(all: readonly CatalogEntry[]): Promise<WorkflowEntry[]> {
    const filesOf = filesAmong(all);
    return Promise.all(all.map((found) => this.entryOf(found, filesOf)));
  }

  async entryOf(found: CatalogEntry, filesOf?: FilesOf): Promise<WorkflowEntry> {
    if (!found.workflow?.triggers) return entryOf(found);
    const { viewOf } = await import('../triggers/view.ts');
    const triggers = { state: await this.stateOf(found, filesOf), list: found.workflow.triggers.map(viewOf) };
    return { ...entryOf(found), triggers };
  }

  async saved(file: string): Promise<void> {
    const path = this.inWorkspace(file);
    if (path !== undefined) await this.dispatcher.saved(path);
  }

  /**
   * A name may be computed, and a pull may come while a run waits, so each call of a triggered run is checked too.
   * Undefined for any other run.
   */
  callCheckOf(runId: string): ((name: string) => Promise<void>) | undefined {
    const row = this.parts.history.row(runId);
    return Object.hasOwn(triggerInputs, row.source) ? (name) => this.requireConsent(row, name) : undefined;
  }

  private async requireConsent(row: RunRow, name: string): Promise<void> {
    const { history, catalog, consents } = this.parts;
    const caller = history.start(row).file;
    const file = caller && (await catalog.calledFiles.uncovered(caller, name));
    if (!file) return;
    // Where it still looks enabled, nothing would offer to enable it again.
    if (await catalog.calledFiles.areCovered(caller, history.workflow(row))) consents.withdraw(caller);
    await this.dispatcher.announce(true);
    const remedy = catalog.folders.includes(dirname(file)) ? '' : ' Its path must stand whole in a workflow file.';
    throw new BatonError(
      'not-enabled',
      `${file} is new or has changed since you enabled the triggers of "${row.workflow_id}". Read it, and enable them again.${remedy}`,
    );
  }

  async pause(name: string, paused: boolean): Promise<void> {
    const { workflow } = await this.parts.catalog.get(name);
    if (!workflow.triggers && paused) throw new BatonError('no-trigger', `"${workflow.id}" has no trigger to pause.`);
    const { store } = this.parts;
    await store.transaction(() => {
      if (!paused && store.get(pauseOf(workflow.id))) store.put(unpauseOf(workflow.id), Date.now());
      store.put(pauseOf(workflow.id), paused || undefined);
    });
    await this.dispatcher.announce(true);
  }

  async webhook(name: string, regenerate: boolean): Promise<WebhookAddress> {
    const { workflow, file } = await this.parts.catalog.get(name);
    if (!workflow.triggers?.some(({ kind }) => kind === 'webhook'))
      throw new BatonError(
        'no-trigger',
        `"${workflow.id}" has no webhook. Add "trigger: { webhook: true }" to ${file}.`,
      );
    const { webhookAddress } = await import('../triggers/webhook/address.ts');
    return webhookAddress(this.host, workflow, regenerate);
  }

  async close(): Promise<void> {
    await this.dispatcher.close();
    this.userDatabase.close();
  }

  private inWorkspace(file: string): string | undefined {
    return [this.parts.openedAs, this.parts.root]
      .map((root) => relative(root, file).split(sep).join('/'))
      .find((path) => !path.startsWith('../') && !isAbsolute(path));
  }

  private async stateOf(found: CatalogEntry, filesOf?: FilesOf): Promise<TriggerState> {
    if (!(await this.parts.catalog.isEnabled(found, filesOf))) return 'disabled';
    return this.parts.store.get(pauseOf(found.id)) ? 'paused' : 'armed';
  }

  async list(): Promise<{ armed: Armed[]; dormant: boolean }> {
    const { catalog, consents } = this.parts;
    const all = this.parts.fires() ? await catalog.all() : [];
    const filesOf = filesAmong(all);
    const armed: Armed[] = [];
    let dormant = false;
    for (const found of all) {
      const { workflow, file, problems, module } = found;
      dormant ||= module === 'disabled' || workflow?.triggers !== undefined;
      const unfit = problems.some((problem) => isError(problem) || problem.code === 'hidden');
      if (!workflow?.triggers || unfit || !(await catalog.isEnabled(found, filesOf))) continue;
      if (this.parts.store.get(archiveOf(workflow.id))) continue;
      // A consent from 0.1.0 has no record of calls, and a run is checked only against one.
      consents.letCall(file, []);
      const personal = this.inWorkspace(file) === undefined;
      for (const trigger of workflow.triggers) {
        const key = `${workflow.id}/${createHash('sha256').update(JSON.stringify(trigger)).digest('base64url').slice(0, 12)}`;
        // Each of the user's projects would give a personal schedule to the cluster, and it is to fire once.
        const onCluster = trigger.kind === 'schedule' && !personal && this.parts.settings.temporalAddress.trim() !== '';
        if (!armed.some((other) => other.key === key))
          armed.push({ key, workflow, file, trigger, personal, onCluster });
      }
    }
    return { armed, dormant };
  }
}
