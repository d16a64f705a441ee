import { once } from 'node:events';
import type { Server } from 'node:http';
import { setImmediate as nextTask } from 'node:timers/promises';
import { codeOf, messageOf } from '../../model/errors.ts';
import type { Armed, Source, TriggerHost } from '../source.ts';
import { WebhookHandler } from './handler.ts';
import { announcePort, assignedPort, LOOPBACK } from './port.ts';
import { refusal, webhookServer } from './server.ts';

const RETRY_MS = 500;
/** A window that is closing may hold the port for a moment, which is worth no message. */
const QUIET_MS = 1500;
const CLOSING = refusal(503, 'Baton is closing. Call again.', { 'retry-after': 1 });

function explain(error: unknown): string {
  if (codeOf(error) !== 'EADDRINUSE') return messageOf(error);
  const { port } = error as { port: number };
  return `Port ${port} is taken. Close the program that holds it, or set baton.webhookPort or BATON_WEBHOOK_PORT to another. Baton keeps trying.`;
}

/** Listens on the workspace's port for as long as it has a webhook. */
export class WebhookSource implements Source<'webhook'> {
  private readonly host: TriggerHost;
  private readonly handler: WebhookHandler;
  private server: Server | undefined;
  private lastTask = Promise.resolve();
  private retry: NodeJS.Timeout | undefined;
  private failure: { since: number; told?: boolean } | undefined;

  constructor(host: TriggerHost) {
    this.host = host;
    this.handler = new WebhookHandler(host);
  }

  arm(triggers: Armed<'webhook'>[]): Promise<void> {
    this.handler.triggers = triggers;
    return this.enqueueUpdate();
  }

  close(): Promise<void> {
    return this.arm([]);
  }

  private get wanted(): boolean {
    return this.handler.triggers.length > 0;
  }

  private enqueueUpdate(): Promise<void> {
    return (this.lastTask = this.lastTask.then(async () => {
      clearTimeout(this.retry);
      try {
        await (this.wanted ? this.listen() : this.stop());
        this.failure = undefined;
      } catch (error) {
        if (!this.wanted) return;
        this.report(error);
        this.retry = setTimeout(() => void this.enqueueUpdate(), RETRY_MS).unref();
      }
    }));
  }

  private report(error: unknown): void {
    this.failure ??= { since: performance.now() };
    if (this.failure.told || performance.now() - this.failure.since < QUIET_MS) return;
    this.failure.told = true;
    this.host.warn(`Webhooks cannot be called. ${explain(error)}`);
  }

  private async listen(): Promise<void> {
    if (this.server) return;
    const port = await assignedPort(this.host);
    const server = webhookServer(async (call) => (this.wanted ? this.handler.answer(call) : CLOSING));
    await once(server.listen(port, LOOPBACK).unref(), 'listening');
    this.server = server.on('error', (error) => this.host.warn(`A webhook call was lost. ${error.message}`));
    await announcePort(this.host, port);
  }

  private async stop(): Promise<void> {
    const { server } = this;
    if (!server) return;
    this.server = undefined;
    server.close();
    // A caller whose run is stored must hear so, or it would call again.
    await this.handler.idle;
    await nextTask();
    server.closeAllConnections();
    await announcePort(this.host, undefined);
  }
}
