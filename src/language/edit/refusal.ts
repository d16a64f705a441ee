import { BatonError } from '../../model/errors.ts';

/** The error for a refused edit. The message says why, and what to do instead. */
export function refusal(message: string): BatonError {
  return new BatonError('edit-refused', message);
}
