import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import type { BorrowedConfig } from '../../git/borrowed-config.ts';
import type { Bundle } from '../../git/bundles.ts';
import type { Worktree } from '../../git/worktrees.ts';
import { sectionKey, topListOf, withoutTries, type Key } from '../../model/run/keys.ts';
import type { EffectHost } from '../context.ts';

/**
 * What Baton knows of a worktree. It lies beside the worktree in the user's own folder, where nothing that searches
 * the workspace looks and no clone can put one, and it lasts as long as the run.
 */
export interface WorktreeRecord extends Worktree {
  runId: string;
  /** The commit that a new branch starts from. By default it is `HEAD` of the repository that the worktree is made from. */
  from?: string;
  /** Of a run's worktree: the `from` that its branch was made from, as the workflow gave it. */
  startedFrom?: string;
  /** Of a run's worktree: the message for what is left uncommitted. */
  message?: string;
  /** Of a step's worktree: the commit that its outputs or an approval last described. A merge asks before it lands more. */
  shown?: { tip: string; inApproval?: true };
  /** The ignored files to bring, as lines of a `.gitignore`. By default they are those of `.worktreeinclude`. */
  copy?: string[];
  /** The ignored files that were brought. */
  copied?: string[];
  /** Each `node_modules` that it is given, the checkout that has the originals, and the repository's name in the pool. */
  dependencies?: { folders: string[]; source: string; project: string };
  /** `adding` until all its files are there: before that, a missing file is no agent's work. */
  state: 'adding' | 'open' | 'removed';
  /** The borrowed config that is in the worktree now. Records on disk have this name for it. */
  loans: BorrowedConfig;
  /** The borrowed files that someone committed as they were lent. */
  committedLoans?: BorrowedConfig;
  sessions: string[];
  /** Of a run's worktree: the name under which the run has it open. Nothing removes it meanwhile. */
  usedBy?: string;
  /** Of a run's worktree: what its run found on opening it. */
  opening?: { isNew: boolean; continues: boolean };
  /** Of a run's worktree: its run completed, so that the folder holds no work that the branch lacks. */
  ending?: 'committed' | 'unchanged';
  /** The branch that the user was on when it was made. */
  target?: string;
  /** The commit that was merged, or the squashed one that has its work, once the branch is gone. */
  merged?: string;
  /** A person threw its work away, so a rerun must do that again. */
  discarded?: true;
  /** The last of its work that was sent to another checkout. */
  sent?: Bundle;
}

type Home = Pick<EffectHost, 'home' | 'worktrees'>;

/** Not `baton/`, which git would refuse beside a branch called `baton`. */
const BRANCHES = 'baton-agent/';
const NAME = /^[\w-]+\/[\w-]+$/;

const pathIn = ({ home, worktrees = 'worktrees' }: Home, ...names: string[]): string =>
  resolve(home, worktrees, ...names);
const hashOf = (text: string): string => createHash('sha1').update(text).digest('hex');
const sessionFile = (host: Home, sessionId: string): string => pathIn(host, 'sessions', hashOf(sessionId));
const runName = (runId: string): string => runId.slice(0, 8).replace(/[^\w-]/g, '-');

function write(file: string, text: string): void {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  writeFileAtomic.sync(file, text, { fsync: false });
}

/** Every try of a step has the same branch. */
export function branchFor(runId: string, key: Key): string {
  const step = withoutTries(key);
  const words = step.match(/\w+/g)?.slice(topListOf(step) === sectionKey('steps') ? 1 : 0) ?? [];
  return `${BRANCHES}${runName(runId)}/${[words.join('-').slice(-30), hashOf(runId + step).slice(0, 6)].join('-')}`;
}

const isAgentBranch = (branch: string): boolean => branch.startsWith(BRANCHES);

/** Undefined for a branch that is not named as Baton's are. */
export function folderOf(host: Home, branch: string): string | undefined {
  const name = branch.slice(BRANCHES.length);
  return isAgentBranch(branch) && NAME.test(name) ? pathIn(host, name) : undefined;
}

/** A folder among a run's worktrees, for one whose branch may have any name. `recordsOfRun` lists its record. */
export const folderInRun = (host: Home, runId: string, name: string): string => pathIn(host, runName(runId), name);

/** Held by whoever works in a worktree or would remove it. */
export const lockOf = (dir: string): string => `${dir}.lock`;

/** Describes the dependencies that a folder holds. */
export const manifestOf = (dir: string): string => `${dir}.dependencies`;

/** Has a lock for each step that is using a worktree's dependencies. */
export const visitsOf = (dir: string): string => `${dir}.visits`;

export function readRecord(dir: string): WorktreeRecord | undefined {
  return existsSync(`${dir}.json`) ? (JSON.parse(readFileSync(`${dir}.json`, 'utf8')) as WorktreeRecord) : undefined;
}

export function recordFor(dir: string, branch: string, runId: string): WorktreeRecord {
  return readRecord(dir) ?? { dir, branch, base: 'HEAD', runId, state: 'removed', loans: {}, sessions: [] };
}

export function saveRecord(record: WorktreeRecord, change: Partial<WorktreeRecord> = {}): void {
  write(`${record.dir}.json`, JSON.stringify(Object.assign(record, change)));
}

/** Makes a worktree that of a rerun. Its folder stays where it is, so the rerun's folder gets a record that leads to it. */
export function handOver(host: Home, record: WorktreeRecord, runId: string): void {
  const pointer = folderInRun(host, runId, basename(record.dir));
  if (pointer !== record.dir) write(`${pointer}.link`, record.dir);
  saveRecord(record, { runId });
}

export function rememberSession(host: Home, record: WorktreeRecord, sessionId: string): void {
  if (record.sessions.includes(sessionId)) return;
  saveRecord(record, { sessions: [...record.sessions, sessionId] });
  write(sessionFile(host, sessionId), record.branch);
}

export function branchOfSession(host: Home, sessionId: string): string | undefined {
  const file = sessionFile(host, sessionId);
  return existsSync(file) ? readFileSync(file, 'utf8') : undefined;
}

export function recordsOfRun(host: Home, runId: string): WorktreeRecord[] {
  const folder = pathIn(host, runName(runId));
  return (existsSync(folder) ? readdirSync(folder) : [])
    .flatMap((name) => {
      if (name.endsWith('.link')) return readRecord(readFileSync(join(folder, name), 'utf8')) ?? [];
      return (name.endsWith('.json') && readRecord(join(folder, name.slice(0, -'.json'.length)))) || [];
    })
    .filter((record) => record.runId === runId);
}

export function forgetRecords(host: Home, runId: string): void {
  const records = recordsOfRun(host, runId);
  for (const { dir, sessions } of records)
    for (const file of [...sessions.map((id) => sessionFile(host, id)), manifestOf(dir), visitsOf(dir), `${dir}.json`])
      rmSync(file, { force: true, recursive: true });
  const folder = pathIn(host, runName(runId));
  if (!existsSync(folder)) return;
  for (const name of readdirSync(folder)) if (name.endsWith('.link')) rmSync(join(folder, name));
  for (const emptied of new Set([folder, ...records.map(({ dir }) => dirname(dir))]))
    if (readdirSync(emptied).length === 0) rmSync(emptied, { recursive: true });
}
