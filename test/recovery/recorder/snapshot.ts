import { isUtf8 } from 'node:buffer';
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { dirname, join } from 'node:path';
import Libsql from 'libsql';
import { bootId } from '../../../src/system/process-identity.ts';
import { BASE, inBase, RECORDED } from './machine.ts';

/** Files by their path in `BASE`: text, other bytes, or a database as the statements that make it. */
export type Snapshot = Record<string, string | { base64: string } | { sql: string[] }>;

const NO_BOOT = '00000000-0000-0000-0000-000000000000';

function dump(file) {
  const database = new Libsql(file);
  const all = (sql) => database.prepare(sql).all();
  const schema = all("SELECT type, name, sql FROM sqlite_master WHERE sql IS NOT NULL AND name NOT LIKE 'sqlite_%'");
  const rows = schema.flatMap(({ type, name }) => {
    // OpenCode's log of events would be most of a recording, and its sessions open without it.
    if (type !== 'table' || name === 'event') return [];
    const values = all(`PRAGMA table_info("${name}")`).map((column) => `quote("${column.name}")`);
    const found = all(`SELECT ${values.join(" || ',' || ")} AS row FROM "${name}"`);
    return found.map(({ row }) => `INSERT INTO "${name}" VALUES (${row})`);
  });
  database.close();
  return [...schema.map(({ sql }) => sql), ...rows];
}

export function takeSnapshot(keeps: (path: string) => boolean): Snapshot {
  const paths = readdirSync(BASE, { recursive: true }).filter(
    (path) => keeps(path) && !/\.db-(wal|shm)$/.test(path) && statSync(inBase(path)).isFile(),
  );
  const entries = paths.sort().map((path) => {
    if (path.endsWith('.db')) return [path, { sql: dump(inBase(path)) }];
    const bytes = readFileSync(inBase(path));
    return [path, isUtf8(bytes) ? bytes.toString() : { base64: bytes.toString('base64') }];
  });
  // With no boot of any machine, a recorded process id can never be taken for a live process.
  return JSON.parse(JSON.stringify(Object.fromEntries(entries)).replaceAll(bootId(), NO_BOOT));
}

/** Puts the files back, as if the processes that wrote them had died on this machine since it last started. */
export function restoreSnapshot(snapshot: Snapshot) {
  for (const [path, content] of Object.entries(snapshot)) {
    const file = inBase(path);
    mkdirSync(dirname(file), { recursive: true });
    if (!content.sql) {
      writeFileSync(file, content.base64 ? Buffer.from(content.base64, 'base64') : content);
      continue;
    }
    const database = new Libsql(file);
    database.exec(`PRAGMA foreign_keys = OFF; BEGIN; ${content.sql.join(';\n')}; COMMIT`);
    if (path.endsWith('workflows.db')) {
      database.prepare('UPDATE baton_runs SET boot = ?').run([bootId()]);
      // Unpacking gives every file a new change time, which a rerun would take for an edit since its run.
      database.prepare("UPDATE baton_runs SET started_at = ? WHERE status = 'failed'").run([Date.now() + 60_000]);
      database.prepare("UPDATE baton_hosts SET process = json_set(process, '$.machine', ?)").run([hostname()]);
    }
    database.close();
  }
}

/** Each recorded database format with its recording of that name. */
export function recordings(name: 'local' | 'temporal') {
  return readdirSync(RECORDED).map((format) => ({
    format: Number(format),
    ...JSON.parse(readFileSync(join(RECORDED, format, `${name}.json`), 'utf8')),
  }));
}
