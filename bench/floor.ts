import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { createClient } from '@libsql/client';
import { scratch } from './measure.ts';

/** The least that a durable engine could do: a job that makes one bare libSQL commit for each step. */
export async function openFloor(): Promise<(steps: number) => () => Promise<void>> {
  const client = createClient({ url: pathToFileURL(join(scratch(), 'floor.db')).href, concurrency: 1 });
  await client.executeMultiple(
    'PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; CREATE TABLE step (run INTEGER, id TEXT, output TEXT, PRIMARY KEY (run, id))',
  );
  let run = 0;
  return (steps) => async () => {
    run++;
    for (let step = 0; step < steps; step++)
      await client.execute({ sql: 'INSERT INTO step VALUES (?, ?, ?)', args: [run, `s${step}`, '{"ok":1}'] });
  };
}
