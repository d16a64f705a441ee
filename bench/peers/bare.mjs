import { createClient } from '@libsql/client';

const client = createClient({ url: 'file:bare.db' });
await client.executeMultiple('PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; CREATE TABLE step (id TEXT)');
for (const id of ['s0', 's1', 's2']) await client.execute({ sql: 'INSERT INTO step VALUES (?)', args: [id] });
