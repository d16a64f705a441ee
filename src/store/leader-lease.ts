import type { KeyValueStore } from './key-value.ts';
import type { LeaseOwners } from './lease-owners.ts';

/** Elects one leader among the processes on a database. It is taken over by the same rule as a run's lease. */
export class LeaderLease {
  private readonly name: string;
  private readonly store: KeyValueStore;
  private readonly owners: LeaseOwners;

  constructor(name: string, store: KeyValueStore, owners: LeaseOwners) {
    [this.name, this.store, this.owners] = [`role/${name}`, store, owners];
  }

  /** Takes the lease if it is free, and says whether this process has it. Call it often to keep it. */
  async hold(): Promise<boolean> {
    const { name, store, owners } = this;
    // Another process must be able to take the webhooks' port for the database that is there now.
    if (store.isGone()) return false;
    const holder = store.get<string>(name);
    if (holder === owners.id) owners.heartbeat();
    else if (holder === undefined || owners.isGone(holder))
      await owners.asOwner(() => store.get(name) === holder && store.put(name, owners.id));
    return store.get(name) === owners.id;
  }

  async release(): Promise<void> {
    const { name, store, owners } = this;
    const held = (): boolean => store.get(name) === owners.id;
    if (!store.isGone() && held()) await store.transaction(() => held() && store.put(name, undefined));
  }
}
