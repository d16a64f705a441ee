import { writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import Libsql from 'libsql';
import { expect, onTestFinished, test, vi } from 'vitest';
import { databaseFaultIn } from '../../src/model/database-faults.ts';
import { Database } from '../../src/store/database.ts';
import { workspace } from '../support/workspace.ts';

function otherProgram(file, sql) {
  const made = new Database({ file, dataDir: dirname(file) });
  made.write(() => undefined);
  made.close();
  const other = new Libsql(file);
  onTestFinished(() => void other.close());
  other.exec(sql);
}

function lockForLong(file) {
  otherProgram(file, 'BEGIN IMMEDIATE');
  let now = 0;
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => (now += 60_000));
  onTestFinished(() => clock.mockRestore());
}

test.for([
  ['move it aside', (file) => writeFileSync(file, 'not a database\n'.repeat(100))],
  ['Update Baton', (file) => otherProgram(file, "UPDATE baton_meta SET value = '99'")],
  ['Close that program', lockForLong],
] as const)('a fault reads the same whatever it held up, and says "%s"', async ([remedy, spoil]) => {
  const file = workspace().write('v1. old/runs.db', '');
  spoil(file);
  const database = new Database({ file, dataDir: dirname(file) });
  onTestFinished(() => database.close());
  const { message } = await database.writeWithRetry(() => undefined).catch((error) => error);
  const fault = databaseFaultIn(message);
  for (const part of [file, remedy]) expect(fault.message).toContain(part);
  for (const told of [`Triggers are held up. ${message}`, `${message} The run waits until it can be saved.`])
    expect(databaseFaultIn(told)).toEqual(fault);
});

test('another error is no fault of the database', () => {
  expect(databaseFaultIn('/tmp/a.zip is damaged: it is cut short.')).toBeUndefined();
});
