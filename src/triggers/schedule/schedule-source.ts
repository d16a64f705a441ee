import type { Armed, Source, TriggerHost } from '../source.ts';

export class ScheduleSource implements Source<'schedule'> {
  private readonly host: TriggerHost;

  constructor(host: TriggerHost) {
    this.host = host;
  }

  arm(triggers: Armed<'schedule'>[]): void {
    if (triggers.length > 0) this.host.warn('This kind of trigger does not fire yet.');
  }

  close(): void {}
}
