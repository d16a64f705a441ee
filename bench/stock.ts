import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Libsql from 'libsql';
import { stringify } from 'yaml';
import { chain, emptyStep, openBench } from './measure.ts';

/** One real run, and copies of its row. The only failure of `rare` is the oldest run, the worst case for a filter. */
export async function storeRuns(size: number): Promise<string> {
  const bench = await openBench();
  await bench.job('rare', chain(1, emptyStep))();
  await bench.app.close();
  const connection = new Libsql(join(bench.root, '.opencode/data/workflows.db'));
  connection.exec(`
    UPDATE baton_runs SET status = 'failed';
    WITH RECURSIVE copies (i) AS (SELECT 2 UNION ALL SELECT i + 1 FROM copies WHERE i < ${size})
    INSERT INTO baton_runs (id, workflow_id, status, source, started_at, ended_at, definition, origin, boot)
    SELECT 'copy-' || i, iif(i % 2, 'common', 'rare'), iif(i % 2, 'failed', 'completed'), source, started_at, ended_at,
      definition, origin, boot FROM copies, baton_runs WHERE n = 1`);
  connection.close();
  return bench.root;
}

/** Workflows as people write them: YAML, with an input and five steps that use it. */
export function writeWorkflows(root: string, count: number): void {
  const steps = chain(5, (index) => ({ type: 'shell', command: `echo ${index} {{inputs.name}}` }));
  for (let index = 0; index < count; index++) {
    const workflow = { id: `flow${index}`, description: `Number ${index}`, inputs: { name: 'string' }, steps };
    writeFileSync(join(root, `.opencode/workflows/flow${index}.yaml`), stringify(workflow));
  }
}
