import { createHash, createHmac, timingSafeEqual } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import type { Firing } from '../source.ts';

const WINDOW_MS = 5 * 60_000;

/** How a caller showed that it has the secret. A signature comes with the name that prevents its replay. */
export interface Proof {
  kind: 'secret' | 'timestamped' | 'github';
  once?: Firing['once'];
}

const digest = (text: string): Buffer => createHash('sha256').update(text).digest();

/** Digests have one length, so not even that of the secret shows in the time taken. */
const same = (one: string, other: string): boolean => timingSafeEqual(digest(one), digest(other));

/** Strict, so that no start of a body that GitHub signed can pass for a timestamp. */
function timeOf(stamp: string): number {
  if (/^\d{10}$/.test(stamp)) return Number(stamp) * 1000;
  if (/^\d{13}$/.test(stamp)) return Number(stamp);
  return /^\d{4}-\d\d-\d\dT[\d:.]+(Z|[+-]\d\d:?\d\d)$/i.test(stamp) ? Date.parse(stamp) : NaN;
}

export function authenticate(headers: IncomingHttpHeaders, body: Buffer, secret: string): Proof | undefined {
  const header = (name: string): string => String(headers[name] ?? '');

  /** The name comes from the expected signature, so no other spelling of it can be replayed. */
  function signed(name: string, prefix: string, expires: number): Proof['once'] {
    if (!header(name)) return undefined;
    const expected = createHmac('sha256', secret).update(prefix).update(body).digest('hex');
    const given = header(name).toLowerCase();
    return same(given.replace(/^sha256=/, ''), expected) ? { name: `webhook/${expected}`, expires } : undefined;
  }

  // GitHub signs neither a time nor its delivery id, so its signature has to be remembered for ever.
  const github = signed('x-hub-signature-256', '', Number.MAX_SAFE_INTEGER);
  if (github) return { kind: 'github', once: github };

  const stamp = header('x-open-cowork-timestamp');
  const time = timeOf(stamp);
  // Remembered for longer than it is valid, because a call may wait between this check and its claim.
  const once = signed('x-open-cowork-signature', `${stamp}.`, time + 2 * WINDOW_MS);
  if (once && Math.abs(Date.now() - time) <= WINDOW_MS) return { kind: 'timestamped', once };

  const bearer = /^Bearer +(.+)$/i.exec(header('authorization'))?.[1] ?? '';
  const shown = [bearer, header('x-open-cowork-webhook-secret')].some((given) => same(given, secret));
  return shown ? { kind: 'secret' } : undefined;
}
