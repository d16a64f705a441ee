import type { RunStart } from '../../engine/interpret.ts';
import { replayOffline, type OfflineReplay } from '../../local/offline-replay.ts';
import type { Json } from '../../model/json.ts';
import type { Key } from '../../model/run/keys.ts';
import type { Recording } from '../../runtime/recording.ts';
import type { RunRow } from '../../store/history.ts';
import { unsealRun } from '../../store/stored-run.ts';
import { secretsAt } from '../../store/vault.ts';

/** How many of a workflow's runs are looked through for an output. */
export const RUNS_SEARCHED = 20;

/** A rerun inherits the secrets of its run, so duplicates would accumulate. */
export const distinct = (values: Json[]): Json[] => [
  ...new Map(values.map((value) => [JSON.stringify(value), value])).values(),
];

/** A stored run with its steps' true outputs, and the secrets that those may hold. */
export type Replayed = OfflineReplay &
  Pick<Recording, 'outcomes'> & { start: RunStart; secrets: Json[]; settled: Key[] };

export async function replayStored(parts: Parameters<typeof unsealRun>[0], row: RunRow): Promise<Replayed> {
  const { start, recording } = unsealRun(parts, row);
  const secrets = distinct([...secretsAt(start), ...recording.secrets]);
  return {
    ...(await replayOffline(start, recording.outcomes)),
    start,
    secrets,
    outcomes: recording.outcomes,
    settled: recording.outcomes.map(({ key }) => key),
  };
}
