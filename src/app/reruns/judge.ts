import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { pathFrom } from '../../effects/code/code-folder.ts';
import type { EffectHost } from '../../effects/context.ts';
import type { Reusable } from '../../engine/runtime.ts';
import type { JsonObject } from '../../model/json.ts';
import type { Change } from '../../model/run/doubts.ts';
import { isOfWorktree, type Key } from '../../model/run/keys.ts';
import { differsFromPinned } from '../../store/start-environment.ts';
import { basesOf, type Basis, type DatedBasis, type StoredRun } from './bases.ts';
import { changeTimeOf, readsTheSame } from './read-files.ts';
import { surveyFolder, type Survey } from './survey.ts';

/** A step keeps this many changes for the next rerun. With more, they can no longer be seen to be undone. */
const MOST_CHANGES_KEPT = 20;

type Changes = NonNullable<Basis['changes']>;

type Found = { changes: Changes; isStaleRead?: boolean };

export interface Judgement {
  /** Less the steps that are known to need running again. */
  reuse: Record<Key, Reusable>;
  bases: Map<Key, Basis>;
  /** What has changed under each of the others. */
  doubts: Map<Key, Change[]>;
  /** The reads among them that would now give another content. */
  staleReads: Map<Key, Change[]>;
}

const identityOf = ({ kind, name }: Change): string =>
  kind === 'commit' || kind === 'branch' ? kind : `${kind} ${name}`;

/** The first change to each thing says what the step ran on, so the thing counts unless that version is back. */
async function changesUnder({ began, changes = [] }: DatedBasis, survey: Survey): Promise<Changes> {
  const firsts = new Map<string, Changes[number]>();
  const since = survey.changes.filter(({ at }) => at > began).sort((one, other) => one.at - other.at || 0);
  for (const { kind, name, was } of [...changes, ...since] as Changes)
    if (!firsts.has(identityOf({ kind, name }))) firsts.set(identityOf({ kind, name }), { kind, name, was });
  const left: Changes = [];
  for (const change of firsts.values()) if (!(await survey.isUndone(change))) left.push(change);
  const folders = new Set(left.flatMap(({ kind, name }) => (kind === 'file' ? resolve(survey.dir, name, '..') : [])));
  // A file that an editor has replaced explains its folder's time, and is doubt enough.
  return left.filter(({ kind, name }) => kind !== 'folder' || !folders.has(resolve(survey.dir, name)));
}

function changedVariables({ variables = {}, inherited = {} }: Basis, env: NodeJS.ProcessEnv, run: StoredRun): Change[] {
  const named = Object.keys(variables).filter((name) => differsFromPinned(name, variables[name]!, env));
  const others = Object.keys(inherited).filter((name) => inherited[name] !== (run.digests.get(name) ?? null));
  return [...new Set([...named, ...others])].map((name) => ({ kind: 'variable', name }));
}

/** Those of a step's own files that someone else has changed. They count also where git ignores them. */
function changedAmong(files: string[], basis: DatedBasis, survey: Survey, changes: Changes): string[] {
  const named = new Set(changes.flatMap(({ kind, name }) => (kind === 'file' ? resolve(survey.dir, name) : [])));
  const isOthers = (at: number): boolean => at > basis.began + 1 && !survey.own.covers(at);
  return files.filter((file) => named.has(file) || isOthers(changeTimeOf(file)));
}

function doubtsOf(basis: DatedBasis, survey: Survey, changes: Changes, output: JsonObject): Found {
  const { code, reads = [], writes = [] } = basis;
  if (code) return { changes };
  let isStaleRead = false;
  let files = changedAmong([...reads, ...writes], basis, survey, changes);
  if (reads.length === 1 && writes.length === 0 && 'content' in output && files.length > 0) {
    if (readsTheSame(reads[0]!, output)) return { changes: [] };
    // A file that is gone may have been removed by the run, and then cannot be read again.
    isStaleRead = existsSync(reads[0]!);
  } else {
    const isNamed = (file: string): boolean =>
      changes.some(({ kind, name }) => [file, kind === 'folder' && dirname(file)].includes(resolve(survey.dir, name)));
    files = files.filter(isNamed);
  }
  return { changes: files.map((file) => ({ kind: 'file', name: pathFrom(survey.dir, file) })), isStaleRead };
}

function kept(changes: Changes): Changes {
  if (changes.length <= MOST_CHANGES_KEPT) return changes;
  const ofHead = changes.filter(({ kind }) => kind === 'commit' || kind === 'branch');
  return [...ofHead, ...changes.slice(0, MOST_CHANGES_KEPT).map(({ kind, name }) => ({ kind, name }))];
}

/** Judges each step that a rerun could reuse against what it ran on. */
export async function judge(
  host: EffectHost,
  run: StoredRun,
  reusable: Record<Key, Reusable>,
  isExempt: (path: string) => boolean,
): Promise<Judgement> {
  const judgement: Judgement = { reuse: { ...reusable }, bases: new Map(), doubts: new Map(), staleReads: new Map() };
  const surveys = new Map<string | undefined, Survey>();
  const memo = new Map<string, Changes>();
  async function changesOf(dated: DatedBasis, output: JsonObject): Promise<Found> {
    const { worktree, code, reads, writes, began } = dated;
    if (!code && !reads && !writes) return { changes: [] };
    if (!surveys.has(worktree)) surveys.set(worktree, await surveyFolder(host, run, worktree, isExempt));
    const survey = surveys.get(worktree)!;
    const same = JSON.stringify([worktree, dated.changes, survey.changes.filter(({ at }) => at > began).length]);
    if (!memo.has(same)) memo.set(same, await changesUnder(dated, survey));
    return doubtsOf(dated, survey, memo.get(same)!, output);
  }
  for (const [key, dated] of basesOf(run, reusable, host.root)) {
    const { changes, isStaleRead }: Found = isOfWorktree(key)
      ? { changes: [] }
      : await changesOf(dated, reusable[key]!.output);
    const all = [...changes, ...(isOfWorktree(key) ? [] : changedVariables(dated, host.env, run))];
    const ranCommand = dated.inherited !== undefined && dated.acts;
    if (ranCommand && dated.worktree === undefined) all.push(...run.rivalsAt(key));
    if (dated.approves && all.length > 0) {
      delete judgement.reuse[key];
      continue;
    }
    const basis: Basis = { ...dated, changes: kept(changes) };
    judgement.reuse[key] = { ...reusable[key]!, basis };
    judgement.bases.set(key, basis);
    if (isStaleRead) judgement.staleReads.set(key, all);
    else if (all.length > 0) judgement.doubts.set(key, all);
  }
  return judgement;
}
