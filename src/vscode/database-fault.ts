/** An absolute path that starts a sentence. */
const FILE = String.raw`(?<=^|\. )((?:[/\\]|[A-Za-z]:[/\\]).*?)`;

const FAULTS = [
  {
    code: 'database-damaged',
    told: new RegExp(`${FILE} is damaged: .* start a new history`, 's'),
    cause: "Baton's database is damaged",
    remedy: 'Restore it, or move it aside to start a new history. Then reload the window.',
  },
  {
    code: 'database-newer',
    told: new RegExp(`${FILE} was written by a newer Baton`),
    cause: 'A newer Baton wrote the database',
    remedy: 'Update Baton.',
  },
  {
    code: 'database-locked',
    told: /Another program keeps (.*) locked\. Close it/,
    cause: "Another program keeps Baton's database locked",
    remedy: 'Close that program and try again.',
  },
];

/**
 * The fault of a database that a message tells of, in words that are the same whatever work it held up. Background work
 * reports only text, so that is what is read.
 */
export function databaseFault(message: string): { code: string; message: string } | undefined {
  for (const { code, told, cause, remedy } of FAULTS) {
    const [, file] = told.exec(message) ?? [];
    if (file) return { code, message: `${cause}: ${file}. ${remedy}` };
  }
  return undefined;
}
