import Libsql from 'libsql';

/** Runs one statement on a workspace's database, beside the product, and gives its rows. */
export function sql(ws, text, ...values) {
  const connection = new Libsql(ws.stored('workflows.db'));
  try {
    connection.exec('PRAGMA busy_timeout = 20000');
    const statement = connection.prepare(text);
    return /^(SELECT|EXPLAIN)/.test(text) ? statement.all(values) : statement.run(values);
  } finally {
    connection.close();
  }
}

/** Makes a run look as if all of it had happened `days` earlier. */
export function age(ws, { runId }, days) {
  const text = 'UPDATE baton_runs SET started_at = started_at - ?1, ended_at = ended_at - ?1 WHERE id = ?2';
  sql(ws, text, days * 86_400_000, runId);
}

/** Moves a run into the past with its journal, by which it is counted. */
export function backdate(ws, run, days) {
  age(ws, run, days);
  const text = 'UPDATE baton_batches SET at = at - ? WHERE id >> 32 = (SELECT n FROM baton_runs WHERE id = ?)';
  sql(ws, text, days * 86_400_000, run.runId);
}
