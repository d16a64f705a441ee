import { BatonError } from './errors.ts';

const FAULTS = {
  'database-damaged': ["Baton's database is damaged", 'Restore it, or move it aside to start a new history.'],
  'database-newer': ['A newer Baton wrote the database', 'Update Baton.'],
  'database-locked': ["Another program keeps Baton's database locked", 'Close that program and try again.'],
  'database-gone': [
    "Baton's database was deleted or replaced while in use",
    'Restart Baton, or reload the window, to start or answer runs.',
  ],
} as const;

export function databaseFault(code: keyof typeof FAULTS, file: string, detail?: string): BatonError {
  const [cause, remedy] = FAULTS[code];
  return new BatonError(code, `${cause}: ${file}. ${remedy}${detail ? ` (${detail})` : ''}`);
}

/** The fault that a message tells of, without its detail or the work that it held up. Background work reports only text. */
export function databaseFaultIn(message: string): BatonError | undefined {
  for (const [code, [cause, remedy]] of Object.entries(FAULTS)) {
    const [start, end] = [message.indexOf(cause), message.indexOf(remedy)];
    if (start >= 0 && end > start) return new BatonError(code, message.slice(start, end + remedy.length));
  }
  return undefined;
}
