import type { Headers } from 'undici';

/** NaN for what is no HTTP date. All three forms are in GMT, though the oldest does not say so. */
function timeOf(date: string | null): number {
  return date && /^(Mon|Tue|Wed|Thu|Fri|Sat|Sun)/.test(date) ? Date.parse(date.replace(/(?: GMT)?$/, ' GMT')) : NaN;
}

/** The milliseconds that a reply asks for. A date counts by the server's own clock, from which ours may be far off. */
export function retryAfterOf(headers: Headers): number | undefined {
  const asked = headers.get('retry-after');
  const isSeconds = /^\d{1,12}(\.\d+)?$/.test(asked ?? '');
  const ms = isSeconds ? Math.ceil(Number(asked) * 1000) : timeOf(asked) - (timeOf(headers.get('date')) || Date.now());
  return ms > 0 ? ms : undefined;
}
