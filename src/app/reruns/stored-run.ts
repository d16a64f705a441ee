import { namesReadBy } from '../../effects/shell/read-variables.ts';
import { credentialsIn } from '../../model/secrets/variables.ts';
import type { RunRow } from '../../store/history.ts';
import type { Workspace } from '../workspace.ts';
import type { StoredRun } from './bases.ts';
import type { Replayed } from './replay-stored.ts';
import { spansOf } from './timeline.ts';

export function storedRunOf({ history }: Workspace['parts'], row: RunRow, old: Replayed): StoredRun {
  const { env } = old.start;
  return {
    ...old,
    spans: spansOf(history.batches(row, 0)),
    variablesOf(effect) {
      const names = effect.type === 'shell' ? namesReadBy(effect) : [];
      const known = names.filter((name) => Object.hasOwn(env, name) && credentialsIn(name, env[name]!).length === 0);
      return known.length > 0 ? Object.fromEntries(known.map((name) => [name, env[name]!])) : undefined;
    },
  };
}
