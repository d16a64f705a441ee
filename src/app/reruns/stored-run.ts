import { namesReadBy } from '../../effects/shell/read-variables.ts';
import { summaryOf, type RunRow } from '../../store/history.ts';
import type { Workspace } from '../workspace.ts';
import type { StoredRun } from './bases.ts';
import type { Replayed } from './replay-stored.ts';
import { rivalFinder } from './rival-runs.ts';
import { spansOf } from './timeline.ts';

export function storedRunOf(parts: Workspace['parts'], row: RunRow, old: Replayed): StoredRun {
  const { history, host, supervisor } = parts;
  const { environment } = history.start(row);
  const pinned = environment === undefined ? undefined : supervisor.environments.pinned(environment);
  const digests = supervisor.environments.digestsOf(host.env);
  const had = pinned ? supervisor.environments.digestsOf(pinned) : digests;
  const differing = [...new Set([...had.keys(), ...digests.keys()])].filter(
    (name) => had.get(name) !== digests.get(name),
  );
  return {
    ...old,
    digests,
    inherited: Object.fromEntries(differing.map((name) => [name, had.get(name) ?? null])),
    about: summaryOf(row),
    spans: spansOf(history.batches(row, 0)),
    rivalsAt: rivalFinder(parts, row),
    variablesOf(effect) {
      if (!pinned || effect.type !== 'shell') return undefined;
      const names = namesReadBy(effect).filter((name) => !Object.hasOwn(effect.env ?? {}, name));
      const entries = names.map((name) => [name, Object.hasOwn(pinned, name) ? pinned[name]! : null] as const);
      return entries.length > 0 ? Object.fromEntries(entries) : undefined;
    },
  };
}
