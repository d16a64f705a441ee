import { execFile } from 'node:child_process';
import { accessSync, constants, existsSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { engines } from '../../../package.json';
import { findOpenCode } from '../../agents/opencode/find.ts';
import { installationAt } from '../../agents/opencode/service.ts';
import { Catalog } from '../../app/catalog/catalog.ts';
import { consentsIn } from '../../app/catalog/consents.ts';
import { entryOf } from '../../app/catalog/entry.ts';
import { resolveSettings, type Settings } from '../../app/settings.ts';
import { databaseFault } from '../../model/database-faults.ts';
import { whyTooOld } from '../../git/version.ts';
import { isForeign, messageOf } from '../../model/errors.ts';
import type { Database } from '../../store/database.ts';
import { History } from '../../store/history.ts';
import { Keyring } from '../../store/keyring.ts';
import { historyFoldersOf } from '../../store/store-place.ts';
import { realPath } from '../../system/paths.ts';
import { childEnv } from '../../system/child-env.ts';
import { findProgram, findShell, thisMachine } from '../../system/find-program.ts';
import { exitCodes, type CommandResult } from '../command-context.ts';
import { marked, plain, styled, table } from '../output/text.ts';
import { isValid, problemLines } from './workflows.ts';

const PATIENCE_MS = 60_000;
/** Lines that fit beside the names in 80 columns. A path is never cut. */
const WRAPPED_LINE = /\S.{0,65}(?=\s|$)|\S+/g;

interface Finding {
  name: string;
  /** A warning is for what only some workflows need. */
  status: 'ok' | 'warning' | 'failed';
  message: string;
}

/** It says what it found, or throws what is wrong and what to do. */
type Check = () => string | Promise<string>;

function refuse(message: string): never {
  throw new Error(message);
}

async function examine(name: string, check: Check, fault: Finding['status'] = 'failed'): Promise<Finding> {
  try {
    return { name, status: 'ok', message: await check() };
  } catch (error) {
    return { name, status: fault, message: messageOf(error) };
  }
}

async function outputOf(program: string, args: string[], remedy: string): Promise<string> {
  const options = { env: childEnv(process.env), timeout: PATIENCE_MS, windowsHide: true };
  const { stdout } = await promisify(execFile)(program, args, options).catch((error: unknown) =>
    refuse(`${program} does not run: ${messageOf(error).trim()}\n${remedy}`),
  );
  return stdout.trim();
}

function node(): string {
  const [have, least] = [process.versions.node, engines.node.slice('>='.length)];
  return have.localeCompare(least, 'en', { numeric: true }) >= 0
    ? have
    : refuse(`${have} is too old. Install ${least} or later.`);
}

async function libsql(): Promise<string> {
  const { default: Libsql } = await import('libsql').catch((error: unknown) =>
    refuse(`${messageOf(error).split('\n', 1)[0]}\nInstall Baton again on this machine.`),
  );
  const [row] = new Libsql(':memory:').prepare('SELECT sqlite_version() AS version').all() as { version: string }[];
  return `SQLite ${row!.version}`;
}

function programs(root: string, { shellPath, opencodePath }: Settings): Promise<Finding>[] {
  const machine = thisMachine(process.env);
  const shell: Check = async () => {
    const [program, remedy] = [findShell(shellPath, machine), 'Name a POSIX shell in BATON_SHELL.'];
    const answer = await outputOf(program, ['-c', 'echo $((1 + 1))'], remedy);
    return answer === '2' ? program : refuse(`${program} does not work as a shell. ${remedy}`);
  };
  const git: Check = async () => {
    const remedy = 'Install it, if your workflows use it.';
    const program = findProgram('git', machine) ?? refuse(`It is not on PATH. ${remedy}`);
    const version = await outputOf(program, ['--version'], remedy);
    const fault = whyTooOld(version);
    return fault ? refuse(fault) : version;
  };
  const opencode: Check = async () => {
    const program = findOpenCode(opencodePath, root, machine);
    return `${(await installationAt(program, process.env, AbortSignal.timeout(PATIENCE_MS))).version} at ${program}`;
  };
  return [
    examine('Shell', shell),
    examine('Git', git, 'warning'),
    examine('OpenCode', opencode, opencodePath ? 'failed' : 'warning'),
  ];
}

function integrity(database: Database): string {
  const { file } = database;
  let nearest = file;
  while (!existsSync(nearest) && nearest !== join(nearest, '..')) nearest = join(nearest, '..');
  const usable = statSync(nearest).isDirectory() !== (nearest === file);
  if (!usable) refuse(`${nearest} is in the way. Move it, or set WORKFLOW_DB_PATH.`);
  try {
    accessSync(nearest, constants.W_OK);
  } catch {
    refuse(`Baton cannot write to ${nearest}. Change its permissions, or set WORKFLOW_DB_PATH.`);
  }
  const verdict = database.value<string>('PRAGMA integrity_check(1)');
  if (verdict === undefined) return `${file}, which the first run creates`;
  if (verdict !== 'ok') throw databaseFault('database-damaged', file, verdict);
  return `${file} is sound. Runs: ${database.value<number>('SELECT count(*) FROM baton_runs')}`;
}

function key({ home, encryptionKey }: Settings, history: History | undefined): string {
  const keyring = new Keyring(resolve(home), encryptionKey);
  keyring.check();
  keyring.sign(keyring.seal(''));
  for (const row of history?.list({ statuses: ['running', 'suspended'], limit: 1000 }) ?? []) {
    const { sealed } = history!.start(row);
    try {
      if (sealed) keyring.unseal(sealed);
    } catch (error) {
      refuse(`Run ${row.id} cannot go on. ${messageOf(error)}`);
    }
  }
  return encryptionKey ? 'from WORKFLOW_ENCRYPTION_KEY' : `generated, in ${resolve(home)}`;
}

/** The database, and what there is to say of the folder beside it. */
async function openStore(root: string, { dbPath }: Settings): Promise<[Database, Promise<Finding>]> {
  const { StoreLocator } = await import('../../store/store-locator.ts');
  let trouble = `Close other windows and processes of Baton, and it moves to git's folder.`;
  const place = new StoreLocator({
    root,
    dbPath,
    env: process.env,
    mayMove: () => true,
    warn: (why) => (trouble = why),
  });
  const isExposed = !dbPath && realPath(place.dataDir) === place.dataDir && place.dataDir !== historyFoldersOf(root)[0];
  const files: Check = () =>
    isExposed ? refuse(`${place.dataDir}, where "git clean" can delete it. ${trouble}`) : place.dataDir;
  return [new (await import('../../store/database.ts')).Database(place), examine('Logs', files, 'warning')];
}

async function storage(root: string, settings: Settings, loads: boolean): Promise<Finding[]> {
  const [database, files] = loads ? await openStore(root, settings) : [];
  const stored = await examine('Database', () => (database ? integrity(database) : refuse('It needs libSQL.')));
  const history = stored.status === 'ok' ? new History(database!) : undefined;
  const keyed = await examine('Key', () => key(settings, history));
  database?.close();
  return [stored, ...(files ? [await files] : []), keyed];
}

function workflows(root: string, { dirs, home }: Settings): Promise<Finding>[] {
  const consents = consentsIn(resolve(home));
  const catalog = new Catalog(dirs, { root, env: process.env, consents, policy: () => 'named', loaded() {} });
  const folders: Check = () =>
    catalog.folders.filter((folder) => statSync(folder, { throwIfNoEntry: false })?.isDirectory()).join('\n') ||
    refuse(`There is no folder for workflows. Create ${catalog.folders[0] ?? 'one'}, or set WORKFLOW_DIRS.`);
  const files: Check = async () => {
    const entries = (await catalog.all()).map(entryOf).filter((entry) => !isForeign(entry));
    const invalid = entries.filter((entry) => !isValid(entry));
    const code = entries.filter((entry) => entry.module === 'disabled').length;
    if (invalid.length === 0)
      return `${entries.length - code} valid${code > 0 ? `, and ${code} in code not checked` : ''}`;
    const firsts = invalid.map((entry) => problemLines(entry)[0]);
    refuse(
      [`${invalid.length} of ${entries.length} cannot run. "baton validate" lists all to mend.`, ...firsts].join('\n'),
    );
  };
  return [examine('Folders', folders, 'warning'), examine('Workflows', files)];
}

async function temporal(root: string, settings: Settings): Promise<Finding[]> {
  if (!settings.temporalAddress) return [];
  const checks = (await import('./doctor-cluster.ts')).clusterChecks(root, settings);
  const found = [await examine('Temporal', checks.cluster)];
  if (found[0]!.status === 'ok')
    found.push(await examine('Workers', checks.workers), await examine('Store', checks.sharing, 'warning'));
  await checks.close();
  return found;
}

function rows({ name, status, message }: Finding): string[][] {
  const title =
    status === 'warning' ? `${styled('yellow', '!')} ${name}` : marked(status === 'ok' ? 'completed' : status, name);
  const lines = plain(message).match(WRAPPED_LINE) ?? [''];
  return lines.map((line, index) => [index === 0 ? title : '', status === 'ok' ? styled('dim', line) : line]);
}

/** It opens no app, since what keeps one from opening is what it is there to find. */
export async function doctor(root: string): Promise<CommandResult> {
  let settings = resolveSettings({});
  const library = await examine('libSQL', libsql);
  const read = await examine('Settings', () => {
    settings = resolveSettings(process.env);
    return `for ${root}`;
  });
  const checks = [await examine('Node', node), library, read];
  if (read.status === 'ok')
    checks.push(
      ...(await Promise.all(programs(root, settings))),
      ...(await storage(root, settings, library.status === 'ok')),
      ...(await Promise.all(workflows(root, settings))),
      ...(await temporal(root, settings)),
    );
  const ok = checks.every(({ status }) => status !== 'failed');
  return { json: { ok, checks }, text: () => table(checks.flatMap(rows)), code: ok ? exitCodes.ok : exitCodes.failed };
}
