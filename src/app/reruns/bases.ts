import { resolve } from 'node:path';
import { isContainerResult } from '../../engine/reuse.ts';
import type { Reusable } from '../../engine/runtime.ts';
import type { Change } from '../../model/run/doubts.ts';
import { isInCleanUp, stepKeyOf, withoutTries, withParents, type Key } from '../../model/run/keys.ts';
import type { RunAbout } from '../../model/run/summary.ts';
import type { Effect } from '../../model/steps/effect.ts';
import { stepRecords } from '../../model/steps/registry.ts';
import type { Replayed } from './replay-stored.ts';
import type { Span } from './timeline.ts';

/**
 * What a finished step's result rests on, besides its fields. A rerun stores it with each step that it reuses, so the
 * next rerun judges the step against the code that it really ran on, also once the first run is deleted.
 */
export type Basis = {
  /** Where it ran. Left out, in the user's folder. */
  worktree?: string;
  /** It may have read any file there. */
  code?: true;
  /** It is an approval, or holds one. */
  approves?: true;
  /** It may have left something that `finally` takes away. */
  acts?: true;
  /** The files that it read or wrote. */
  reads?: string[];
  writes?: string[];
  /** The variables that its commands read, with their values. An unset one has null. */
  variables?: Record<string, string | null>;
  /**
   * Only where it ran a command, whose programs may read any variable: the digests of those that it was given and that
   * have differed at a rerun since. All others were as in the run that stores this.
   */
  inherited?: Record<string, string | null>;
  /** What had changed already when it was last reused. */
  changes?: (Change & { was?: string })[];
};

export type DatedBasis = Basis & { began: number };

export interface StoredRun extends Replayed {
  spans: Map<Key, Span>;
  about: RunAbout;
  /** Of the variables as they are now. */
  digests: Map<string, string>;
  /** The run's own digests, where they differ from those. */
  inherited: NonNullable<Basis['inherited']>;
  rivalsAt(key: Key): Change[];
  /** The variables that a command of the run read, as far as they are known. */
  variablesOf(effect: Effect): Basis['variables'];
}

const SEES_CODE: Effect['type'][] = ['shell', 'agent', 'tool', 'mcp', 'merge'];

function basisOfEffect(effect: Effect, run: StoredRun, root: string): Basis {
  const worktree = effect.place?.worktree?.dir;
  if (effect.type === 'http') return stepRecords.http.safeToRepeat(effect) ? {} : { acts: true };
  if (effect.type === 'file') {
    const files = [resolve(worktree ?? root, ...(effect.place?.cwd ?? []), effect.path)];
    return effect.action === 'read' ? { worktree, reads: files } : { worktree, writes: files, acts: true };
  }
  if (!SEES_CODE.includes(effect.type)) return {};
  const basis: Basis = { worktree, code: true, acts: true, variables: run.variablesOf(effect) };
  if (effect.type !== 'shell') return basis;
  const inherited = Object.entries(run.inherited).filter(([name]) => !Object.hasOwn(effect.env ?? {}, name));
  return { ...basis, inherited: Object.fromEntries(inherited) };
}

function add(to: Basis, basis: Basis): void {
  const { reads = [], writes = [], changes = [], variables, inherited, worktree, ...flags } = basis;
  if (inherited) to.inherited = { ...to.inherited, ...inherited };
  Object.assign(to, flags, worktree && { worktree }, variables && { variables: { ...to.variables, ...variables } });
  if (reads.length > 0) to.reads = [...new Set([...(to.reads ?? []), ...reads])];
  if (writes.length > 0) to.writes = [...new Set([...(to.writes ?? []), ...writes])];
  if (changes.length > 0) to.changes = [...(to.changes ?? []), ...changes];
}

/** The basis of each reusable step. A step that is reused whole, such as a loop, has that of all the steps in it. */
export function basesOf(run: StoredRun, reusable: Record<Key, Reusable>, root: string): Map<Key, DatedBasis> {
  const bases = new Map<Key, DatedBasis>();
  const startedAt = Date.parse(run.start.startedAt);
  function note(key: Key, began: number, basis: Basis): void {
    for (const step of withParents(withoutTries(stepKeyOf(key)))) {
      if (!reusable[step] || isContainerResult(reusable[step])) continue;
      const known = bases.get(step) ?? { began };
      const earliest = Math.min(began, known.began);
      add(known, basis);
      bases.set(step, Object.assign(known, { began: earliest }));
    }
  }
  const ofEveryCommand: Basis = {};
  for (const [key, effect] of run.effects) {
    const [span, basis] = [run.spans.get(key), basisOfEffect(effect, run, root)];
    if (span) note(key, span.from, basis);
    if (!isInCleanUp(key)) add(ofEveryCommand, { variables: basis.variables, inherited: basis.inherited });
  }
  for (const [key, worktree] of run.approvals) {
    const basis: Basis = { worktree, code: true, approves: true, ...ofEveryCommand };
    note(key, run.spans.get(key)?.from ?? startedAt, basis);
  }
  for (const { key } of run.reports.filter((report) => report.type === 'detail' && report.name === 'reused')) {
    const old = run.start.presets?.reuse?.[withoutTries(key)];
    if (!old || isContainerResult(old)) continue;
    const basis = (old.basis as Basis | undefined) ?? { code: true, changes: [{ kind: 'unknown', name: '' }] };
    note(key, startedAt, { ...basis, inherited: basis.inherited && { ...run.inherited, ...basis.inherited } });
  }
  return bases;
}
