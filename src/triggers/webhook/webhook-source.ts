import type { Armed, Source, TriggerHost } from '../source.ts';

export class WebhookSource implements Source<'webhook'> {
  private readonly host: TriggerHost;

  constructor(host: TriggerHost) {
    this.host = host;
  }

  arm(triggers: Armed<'webhook'>[]): void {
    if (triggers.length > 0) this.host.warn('This kind of trigger does not fire yet.');
  }

  close(): void {}
}
