import { setAlarm } from '../../local/alarm.ts';
import { messageOf } from '../../model/errors.ts';
import type { KeyValueStore } from '../../store/key-value.ts';
import { pauseOf, unpauseOf } from '../firing.ts';
import type { Armed, Source, TriggerHost } from '../source.ts';
import { lastTime, nextTime } from './times.ts';
import { clockText } from './zone.ts';

const REMEMBERED_MS = 7 * 86_400_000;
const LATE_MS = 60_000;

interface Plan {
  armed: Armed<'schedule'>;
  /** Every time up to this one is dealt with. It never goes back, whatever the clock does. */
  cursor: number;
  /** Where the cursor is kept for other processes. */
  store: KeyValueStore;
  name: string;
  cancelAlarm?: () => void;
  warning?: string;
}

/** A time of a personal schedule that a workspace has taken, and may not have stored a run for yet. */
type Claim = { root: string; due: number };

const claimOf = (name: string): string => `claimed/${name}`;

/** Fires each schedule when it is due, and once for all the times that it missed. */
export class ScheduleSource implements Source<'schedule'> {
  private readonly host: TriggerHost;
  private readonly plans = new Map<string, Plan>();
  private readonly firing = new Set<Promise<void>>();

  constructor(host: TriggerHost) {
    this.host = host;
  }

  async arm(triggers: Armed<'schedule'>[]): Promise<void> {
    const wanted = new Map(triggers.map((armed) => [this.nameOf(armed), armed]));
    for (const [name, plan] of this.plans) {
      if (wanted.has(name)) continue;
      plan.cancelAlarm?.();
      this.plans.delete(name);
      await plan.store.set(name, undefined);
    }
    for (const [name, armed] of wanted) {
      const known = this.plans.get(name);
      if (known) known.armed = armed;
      else await this.add(name, armed);
    }
  }

  async close(): Promise<void> {
    for (const plan of this.plans.values()) plan.cancelAlarm?.();
    this.plans.clear();
    await Promise.all(this.firing);
  }

  /** Signed in a workspace, so that a database from elsewhere brings no missed times. */
  private nameOf({ key, file, personal }: Armed): string {
    return `schedule/${personal ? `${file}/${key}` : this.host.keyring.sign(`${this.host.root}\nschedule ${key}`)}`;
  }

  private async add(name: string, armed: Armed<'schedule'>): Promise<void> {
    const store = armed.personal ? this.host.userStore : this.host.store;
    const stored = store.get<number>(name);
    const plan: Plan = { armed, store, name, cursor: stored ?? Date.now() };
    if (stored === undefined) await this.advance(plan);
    this.plans.set(name, plan);
    const claim = store.get<Claim>(claimOf(name));
    const isOwed = claim?.root === this.host.root && claim.due === stored && claim.due !== this.host.store.get(name);
    // Where a later time has passed too, one run covers both.
    if (isOwed && (nextTime(armed.trigger, claim.due) ?? Infinity) > Date.now()) this.track(plan, this.start(plan));
    else this.wait(plan);
  }

  private wait(plan: Plan): void {
    const due = this.plans.get(plan.name) === plan ? nextTime(plan.armed.trigger, plan.cursor) : undefined;
    if (due === undefined) return;
    plan.cancelAlarm = setAlarm(due, () => this.track(plan, this.fire(plan, due)));
  }

  private track(plan: Plan, work: Promise<void>): void {
    const firing = work
      .catch((error: unknown) => this.warn(plan, error))
      .finally(() => {
        this.firing.delete(firing);
        this.wait(plan);
      });
    this.firing.add(firing);
  }

  private async fire(plan: Plan, first: number): Promise<void> {
    const { host } = this;
    const { trigger, workflow, personal } = plan.armed;
    const due = (plan.cursor = lastTime(trigger, first, Date.now()));
    if (host.store.get(pauseOf(workflow.id)) || due <= (host.store.get<number>(unpauseOf(workflow.id)) ?? 0)) return;
    // Workspaces share no transaction, so the one that moves the user's cursor is the one that fires.
    if (personal ? !(await this.advance(plan, true)) : due <= (plan.store.get<number>(plan.name) ?? 0)) return;
    await this.start(plan);
  }

  /** Starts the run for the time at the cursor. */
  private async start(plan: Plan): Promise<void> {
    const { host } = this;
    const { armed, name, store, cursor: due } = plan;
    const now = Date.now();
    const cause = `${now - due > LATE_MS ? 'Catching up on' : 'Due'} ${clockText(due, armed.trigger.timezone)}`;
    // After a crash, this tells the workspace whether its claim was carried out.
    const alongside = armed.personal ? (): void => host.store.put(name, due) : undefined;
    const isOwn = (): boolean => store.get<Claim>(claimOf(name))?.due === due;
    try {
      await host.fire(armed, { cause, alongside, once: { name: `${name}/${due}`, expires: now + REMEMBERED_MS } });
      plan.warning = undefined;
    } finally {
      if (armed.personal) await store.transaction(() => isOwn() && store.put(claimOf(name), undefined));
      else await this.advance(plan);
    }
  }

  /** Stores the cursor, and says whether that moved it on. */
  private advance({ store, name, cursor }: Plan, claims = false): Promise<boolean> {
    return store.transaction(() => {
      const moves = cursor > (store.get<number>(name) ?? -Infinity);
      if (moves) store.put(name, cursor);
      if (moves && claims) store.put(claimOf(name), { root: this.host.root, due: cursor } satisfies Claim);
      return moves;
    });
  }

  private warn(plan: Plan, error: unknown): void {
    const message = `The schedule of "${plan.armed.workflow.id}" could not start a run. ${messageOf(error)}`;
    if (message !== plan.warning) this.host.warn((plan.warning = message));
  }
}
