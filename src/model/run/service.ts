import type { Key } from './keys.ts';

/** What has become of the command of a step with `background: true`, since the step completed. */
export type ServiceState = {
  /**
   * - `died`: it ended by itself, or could not be started again. That counts as a failure which the run goes on past.
   * - `lost`: it went with the machine or with its keeper, and starts again before the run goes on.
   * - `stopped`: the run had no more use for it.
   */
  status: 'serving' | 'died' | 'lost' | 'stopped';
  url?: string;
  port?: number;
  /** How often it was started again. */
  restarts?: number;
  /** How it died, with the last lines that it printed. */
  error?: string;
};

/** The services that are gone, by the tries that started them. */
export type ServiceEndings = Record<Key, { status: 'died'; error: string } | { status: 'lost' }>;
