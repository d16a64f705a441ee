import { livenessOf, type ProcessIdentity } from '../../src/system/process-identity.ts';

/** Throws where the system cannot tell, so that neither a test for life nor one for death passes by default. */
export function isAlive(identity: ProcessIdentity): boolean {
  const liveness = livenessOf(identity);
  if (liveness === 'unknown') throw new Error(`The system does not tell whether process ${identity.pid} runs.`);
  return liveness === 'alive';
}
