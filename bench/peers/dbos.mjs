import { DBOS } from '@dbos-inc/dbos-sdk';
import pg from 'pg';
import { measure, works } from './work.mjs';

const url = process.env.BENCH_POSTGRES;

// The outputs are handed out by the side: as the workflow's result they would be stored a second time.
let latest;
const workflow = DBOS.registerWorkflow(
  async (shape, kind, ids) => {
    const outputs = {};
    const step = async (id) => (outputs[id] = await DBOS.runStep(() => works[kind](id), { name: id }));
    if (shape === 'fan') await Promise.all(ids.map(step));
    else for (const id of ids) await step(id);
    latest = outputs;
  },
  { name: 'steps' },
);
DBOS.setConfig({ name: 'bench', systemDatabaseUrl: url, runAdminServer: false, enableOTLP: false, logLevel: 'error' });
await DBOS.launch();

async function stored() {
  const client = new pg.Client(url);
  await client.connect();
  const { rows } = await client.query('SELECT pg_database_size(current_database()) AS bytes');
  await client.end();
  return Number(rows[0].bytes);
}

await measure(
  ({ shape, kind, ids }) =>
    async () => {
      await workflow(shape, kind, ids);
      const outputs = latest;
      return () => outputs;
    },
  stored,
);
