import { BatonError, messageOf } from '../model/errors.ts';

export const isMissing = (error: unknown): boolean =>
  error instanceof Error && /^(Workflow|Schedule)NotFoundError$/.test(error.name);

/** The SDK wraps what went wrong in errors that say only which call failed. */
export function rootCause(error: unknown): unknown {
  return error instanceof Error && error.cause && !(error instanceof BatonError) ? rootCause(error.cause) : error;
}

export const statusOf = (error: unknown): unknown => (rootCause(error) as { code?: unknown }).code;

export function clusterError({ address }: { address: string }, error: unknown): BatonError {
  const root = rootCause(error);
  if (root instanceof BatonError) return root;
  const reason = messageOf(root).replace(/\.?\s*Resolution note.*|\.$/s, '');
  return new BatonError(
    'no-cluster',
    `Baton cannot reach Temporal at ${address}: ${reason}. "baton doctor" checks the set-up.`,
  );
}
