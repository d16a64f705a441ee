import type { RunSpec } from '../../local/supervisor.ts';

/** A run that is asked for, before it is checked and given its environment and settings. */
export type StartPlan = Omit<RunSpec, 'env'>;
