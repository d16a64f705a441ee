import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Libsql from 'libsql';
import { stringify } from 'yaml';
import type { JsonObject } from '../src/model/json.ts';
import { chain, emptyStep, openBench } from './measure.ts';

/** One real run, and what `copying` makes of it. */
async function storeCopies(id: string, steps: JsonObject[], copying: string): Promise<string> {
  const bench = await openBench();
  await bench.job(id, steps)();
  await bench.app.close();
  const connection = new Libsql(join(bench.root, '.opencode/data/workflows.db'));
  connection.exec(copying);
  connection.close();
  return bench.root;
}

const copiesTo = (size: number): string =>
  `WITH RECURSIVE copies (i) AS (SELECT 2 UNION ALL SELECT i + 1 FROM copies WHERE i < ${size})
   INSERT INTO baton_runs (id, workflow_id, status, source, started_at, ended_at, definition, origin, boot)`;

/** Rows with no journals. The only failure of `rare` is the oldest run, the worst case for a filter. */
export function storeRuns(size: number): Promise<string> {
  const copying = `UPDATE baton_runs SET status = 'failed'; ${copiesTo(size)}
    SELECT 'copy-' || i, iif(i % 2, 'common', 'rare'), iif(i % 2, 'failed', 'completed'), source, started_at, ended_at,
      definition, origin, boot FROM copies, baton_runs WHERE n = 1`;
  return storeCopies('rare', chain(1, emptyStep), copying);
}

export const RARE_DAYS_AGO = 28;

/** Whole runs over four weeks, as an earlier Baton left them, with payloads and spending. The oldest ten stand out. */
export function storeWebhookRuns(size: number): Promise<string> {
  const ago = `iif(i < 12, ${RARE_DAYS_AGO}, (${size} - i) * ${RARE_DAYS_AGO - 2} / ${size}) * 86400000`;
  const inputs = `json_object('env', iif(n < 12, 'canary', 'prod'), 'payload', json_object('action', 'opened', 'open', json('true'),
    'draft', json(iif(n < 12, 'true', 'false')),
    'issue', json_object('number', n, 'title', iif(n < 12, 'zebra', 'plain') || ' issue ' || hex(randomblob(4)))))`;
  const spent = `json_object('type', 'spent', 'key', 'main/s0', 'tokens', 900, 'cost', 0.01, 'model', 'acme/m' || n % 2)`;
  const copying = `${copiesTo(size)}
    SELECT printf('c%07x-0000-4000-8000-000000000000', i), workflow_id, status, 'webhook', started_at - ${ago},
      ended_at - ${ago}, definition, origin, boot FROM copies, baton_runs WHERE n = 1;
    INSERT INTO baton_batches SELECT n << 32 | (b.id & 255), started_at + (b.id & 255),
      CASE b.id & 255 WHEN 0 THEN json_set(body, '$.inputs', ${inputs}) WHEN 1 THEN json_insert(body, '$[#]', ${spent}) ELSE body END
    FROM baton_runs CROSS JOIN (SELECT * FROM baton_batches WHERE id < 2 << 32) b WHERE n > 1`;
  return storeCopies('triage', chain(3, emptyStep), copying);
}

/** Workflows as people write them: YAML, with an input and five steps that use it. */
export function writeWorkflows(root: string, count: number): void {
  const steps = chain(5, (index) => ({ type: 'shell', command: `echo ${index} {{inputs.name}}` }));
  for (let index = 0; index < count; index++) {
    const workflow = { id: `flow${index}`, description: `Number ${index}`, inputs: { name: 'string' }, steps };
    writeFileSync(join(root, `.opencode/workflows/flow${index}.yaml`), stringify(workflow));
  }
}
