import type { KeyValueStore } from './key-value.ts';
import type { LeaseOwners } from './lease-owners.ts';

/** A job that one process on a database does at a time. It passes on by the same rule as a run's lease. */
export class LeaderLease {
  private readonly name: string;
  private readonly store: KeyValueStore;
  private readonly hosts: LeaseOwners;

  constructor(name: string, store: KeyValueStore, hosts: LeaseOwners) {
    [this.name, this.store, this.hosts] = [`role/${name}`, store, hosts];
  }

  /** Takes the role if it is free, and says whether this process has it. Call it often to keep it. */
  async hold(): Promise<boolean> {
    const { name, store, hosts } = this;
    const holder = store.get<string>(name);
    if (holder === hosts.id) hosts.beat();
    else if (holder === undefined || hosts.isGone(holder))
      await hosts.asOwner(() => store.get(name) === holder && store.put(name, hosts.id));
    return store.get(name) === hosts.id;
  }

  async release(): Promise<void> {
    const { name, store, hosts } = this;
    const held = (): boolean => store.get(name) === hosts.id;
    if (held()) await store.transaction(() => held() && store.put(name, undefined));
  }
}
