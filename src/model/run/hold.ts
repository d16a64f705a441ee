/** Why work stands still although nobody is asked anything. It goes on by itself. */
export type Hold = {
  /** `provider` is any other fault of a model's provider, and `turn` a folder in which another run's agent writes. */
  why: 'rate-limit' | 'provider' | 'turn';
  /** When it is tried again, if that is known. */
  until?: number;
  /** The run that it waits for. */
  runId?: string;
};

/** The hold that is over first, since the run goes on then. */
export function soonest(holds: Hold[]): Hold | undefined {
  return holds.toSorted((one, other) => (one.until ?? Infinity) - (other.until ?? Infinity))[0];
}
