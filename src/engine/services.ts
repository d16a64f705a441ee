import type { JsonObject } from '../model/json.ts';
import { isWithin, pathOf, servicesKey, stepKeyOf, withoutTries, type Key } from '../model/run/keys.ts';
import { withFailure } from '../model/run/outputs.ts';
import type { ServiceEndings, ServiceState } from '../model/run/service.ts';
import type { Effect } from '../model/steps/effect.ts';
import { portOf } from '../model/steps/ready.ts';
import { insist } from './insist.ts';
import type { Runtime } from './runtime.ts';

const CHECK_TIMEOUT_MS = 60_000;

type Start = Omit<Effect<'service'>, 'service'>;

type Run = { runtime: Runtime; outputs: Map<Key, JsonObject> };

interface Service {
  /** The try that started it. */
  key: Key;
  start: Start;
  state: ServiceState;
  /** The signal that says that its process is gone. */
  alarm: Key;
  /** What it was started in is over: a round, or an item, a case or a nested workflow. */
  outlived?: 'round' | 'list';
}

/** The commands that a run keeps running. They live outside its process, so all that it knows of them is an outcome. */
export class Services {
  private readonly run: Run;
  private readonly all = new Map<Key, Service>();
  private keys = 0;
  private noting: Promise<void> | undefined;
  private tending: Promise<void> | undefined;

  constructor(run: Run) {
    this.run = run;
  }

  get isEmpty(): boolean {
    return this.all.size === 0;
  }

  anyWithin(prefix: Key): boolean {
    return [...this.all.keys()].some((key) => isWithin(key, prefix));
  }

  /** Stops the services whose place this one takes: its own from an earlier round or try, and left-over rivals. */
  makeRoomFor(key: Key, start: Start): Promise<void> {
    const address = typeof start.ready === 'string' || portOf(start.ready) !== undefined;
    const needs = ({ ready, ...rest }: Start): string => JSON.stringify(address ? ready : rest);
    return this.stop(
      (old) =>
        withoutTries(old.key) === withoutTries(key) ||
        (old.outlived === 'round' && pathOf(old.key) === pathOf(key)) ||
        (old.outlived !== undefined && needs(old.start) === needs(start)),
    );
  }

  /** The effect that starts a service, and what to call with its outputs once it is ready. */
  prepare(key: Key, start: Start): { effect: Effect; ready: (output: JsonObject) => void } {
    const alarm = this.nextKey();
    const ready = ({ url }: JsonObject): void => {
      const port = portOf(start.ready);
      const earlier = this.all.get(key);
      const restarts = earlier && (earlier.state.restarts ?? 0) + 1;
      const state = { status: 'serving', url, port, restarts } as ServiceState;
      const service: Service = { ...earlier, key, start, alarm, state };
      this.all.set(key, service);
      this.say(service, {});
      void this.run.runtime.receive(alarm).then(({ status }) => (status === 'done' ? this.check() : undefined));
    };
    return { effect: { ...start, service: { key, alarm } }, ready };
  }

  listEnded(key: Key, isRound = false): void {
    for (const service of this.all.values())
      if (isWithin(service.key, key) && service.outlived !== 'round') service.outlived = isRound ? 'round' : 'list';
  }

  /** Notes which are gone, and starts nothing. Steps that start together share one look. */
  noteEndings(): Promise<void> {
    return (this.noting ??= this.check().finally(() => (this.noting = undefined)));
  }

  /** Before a step, notes which have died and starts again those that were lost. Steps that start together share one look. */
  tend(): Promise<void> {
    return (this.tending ??= this.check()
      .then(async () => {
        // In the order of their first start, since a later one may need an earlier one.
        for (const service of [...this.all.values()]) if (service.state.status === 'lost') await this.restart(service);
      })
      .finally(() => (this.tending = undefined)));
  }

  /** With no key, all of the run's. */
  async stopWithin(prefix?: Key): Promise<void> {
    await this.tending;
    await this.stop(({ key }) => prefix === undefined || isWithin(key, prefix));
  }

  private nextKey(): Key {
    return servicesKey(++this.keys);
  }

  private say(service: Service, change: Partial<ServiceState>): void {
    const value = (service.state = { ...service.state, ...change });
    this.run.runtime.report({ type: 'detail', key: service.key, name: 'service', value });
    if (value.status === 'serving') return;
    const step = stepKeyOf(service.key);
    if (value.status === 'died') this.run.outputs.set(step, withFailure(this.run.outputs.get(step), value.error!));
    this.run.runtime.abort(service.alarm);
    if (value.status !== 'lost') this.all.delete(service.key);
  }

  /** Undefined where a cancel came first. */
  private async look(services: Service[], stops: boolean): Promise<ServiceEndings | undefined> {
    const effect = { type: 'services', keys: services.map(({ key }) => key), stops } as const;
    const outcome = await insist(this.run.runtime, this.nextKey(), { ...effect, timeoutMs: CHECK_TIMEOUT_MS });
    if (outcome.status === 'aborted') return undefined;
    return outcome.status === 'done' ? (outcome.output.endings as ServiceEndings) : {};
  }

  private isServing(service: Service): boolean {
    return this.all.get(service.key) === service && service.state.status === 'serving';
  }

  private async check(): Promise<void> {
    const serving = [...this.all.values()].filter((service) => this.isServing(service));
    const endings = serving.length > 0 ? await this.look(serving, false) : undefined;
    for (const service of serving)
      if (endings?.[service.key] && this.isServing(service)) this.say(service, endings[service.key]!);
  }

  private async restart(service: Service): Promise<void> {
    const { runtime, outputs } = this.run;
    if (this.all.get(service.key) !== service) return;
    const { effect, ready } = this.prepare(service.key, service.start);
    const outcome = await insist(runtime, this.nextKey(), effect);
    if (outcome.status === 'aborted') return;
    if (outcome.status === 'done') {
      // It may have chosen another port.
      const step = stepKeyOf(service.key);
      outputs.set(step, { ...outputs.get(step), ...outcome.output });
      return ready(outcome.output);
    }
    const why = outcome.status === 'failed' ? outcome.error.message : 'It kept being interrupted.';
    this.say(service, { status: 'died', error: `It could not be started again. ${why}` });
  }

  private async stop(isMeant: (service: Service) => boolean): Promise<void> {
    const services = [...this.all.values()].filter(isMeant);
    if (services.length === 0) return;
    // No look that is under way may take them for lost.
    for (const { key } of services) this.all.delete(key);
    let endings: ServiceEndings | undefined;
    while (!endings) endings = await this.look(services, true);
    for (const service of services) {
      const ending = endings[service.key];
      this.say(service, ending?.status === 'died' ? ending : { status: 'stopped' });
    }
  }
}
