const MINUTE_MS = 60_000;

/** At most `limit` uses in any minute, or any number for 0. */
export function rateLimit(limit: number): { secondsToWait(): number; use(): void } {
  const uses: number[] = [];
  return {
    secondsToWait() {
      const cutoff = performance.now() - MINUTE_MS;
      while (uses.length > 0 && uses[0]! <= cutoff) uses.shift();
      return limit > 0 && uses.length >= limit ? Math.ceil((uses[0]! - cutoff) / 1000) : 0;
    },
    use: () => void uses.push(performance.now()),
  };
}
