import { codeOf, messageOf } from '../../model/errors.ts';
import type { Armed, Firing, TriggerHost } from '../source.ts';
import { authenticate, type Proof } from './authenticate.ts';
import { inputsFrom, parsePayload } from './payload.ts';
import { rateLimit } from './rate-limit.ts';
import { randomSecret, readSecret } from './secret.ts';
import { refusal, type Call, type Reply } from './server.ts';

const unauthorized = (error: string): Reply => refusal(401, error, { 'www-authenticate': 'Bearer' });

const UNAUTHENTICATED = unauthorized(
  'The secret or signature is wrong, the timestamp is over five minutes off, or no such webhook is enabled.',
);

const refusals = {
  paused: refusal(409, 'The workflow is paused. Unpause it and call again.'),
  busy: refusal(409, 'The workflow is running, and its trigger has "overlap: skip". Call again when it has ended.'),
  duplicate: unauthorized('That signature has been used. Each is good for one call.'),
};

const causes: Record<Proof['kind'], string> = {
  secret: 'a call with the secret',
  timestamped: 'a signed call',
  github: 'a call from GitHub',
};

/** Decides what each call is answered, and starts its run. */
export class WebhookHandler {
  triggers: Armed<'webhook'>[] = [];
  /** Resolves when every call that was let in so far has its reply. */
  idle: Promise<unknown> = Promise.resolve();
  private readonly host: TriggerHost;
  private readonly rateLimit: ReturnType<typeof rateLimit>;
  private readonly decoy = randomSecret();
  private readonly warned = new Set<string>();

  constructor(host: TriggerHost) {
    this.host = host;
    this.rateLimit = rateLimit(host.webhook.rate);
  }

  async answer({ id, headers, body }: Call): Promise<Reply> {
    const armed = this.triggers.find(({ workflow }) => workflow.id === id);
    const secret = this.secretOf(id);
    // An unknown id is checked like any other, so that it is not refused sooner.
    const proof = authenticate(headers, body, secret ?? this.decoy);
    if (!armed || !secret || !proof) return UNAUTHENTICATED;
    try {
      const payload = parsePayload(body);
      // The header is not signed, so a ping is known by its body too.
      const ping = headers['x-github-event'] === 'ping' || ('zen' in payload && 'hook_id' in payload);
      if (proof.kind === 'github' && ping) return { status: 200, body: { pong: true } };
      const firing = { inputs: inputsFrom(armed.workflow, payload), cause: causes[proof.kind], once: proof.once };
      const reply = this.idle.then(() => this.admit(armed, firing));
      this.idle = reply.catch(() => undefined);
      return await reply;
    } catch (error) {
      if (codeOf(error) === 'bad-input') return refusal(400, messageOf(error).replace(/\nUsage: .*/, ''));
      this.warnOnce(`A webhook call could not start "${id}". ${messageOf(error)}`);
      return refusal(500, messageOf(error));
    }
  }

  /** One call at a time, and only a run counts, so replaying a signature does not use up the rate limit. */
  private async admit(armed: Armed, firing: Firing): Promise<Reply> {
    const wait = this.rateLimit.secondsToWait();
    if (wait > 0)
      return refusal(429, `Over ${this.host.webhook.rate} calls a minute. Call again in ${wait} s.`, {
        'retry-after': wait,
      });
    const fired = await this.host.fire(armed, firing);
    if ('refused' in fired) return refusals[fired.refused];
    this.rateLimit.use();
    return { status: 202, body: fired };
  }

  private secretOf(id: string): string | undefined {
    try {
      return readSecret(this.host, id);
    } catch (error) {
      this.warnOnce(messageOf(error));
      return undefined;
    }
  }

  private warnOnce(message: string): void {
    if (!this.warned.has(message)) this.host.warn(message);
    this.warned.add(message);
  }
}
