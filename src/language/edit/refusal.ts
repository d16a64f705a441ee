import { BatonError } from '../../model/errors.ts';

/** An edit that is not made. The message says why, and what to do instead. */
export function refusal(message: string): BatonError {
  return new BatonError('edit-refused', message);
}
