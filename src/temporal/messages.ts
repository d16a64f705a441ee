import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { runFolder } from '../effects/run-files.ts';
import type { Message } from '../runtime/reporter.ts';

const QUERY_MS = 1000;

/** Temporal cannot signal an activity, which must ask. It does so only in a run that has this file in the shared store. */
const markerOf = (store: string, runId: string): string => join(runFolder(store, runId), 'steered');

export function markSteered(store: string, runId: string): void {
  const file = markerOf(store, runId);
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  writeFileSync(file, '');
}

/** Gives an activity the messages that are known so far, and meanwhile asks its run for newer ones. */
export function messageReader(
  { store, runId, messages = [] }: { store: string; runId: string; messages?: Message[] },
  query: () => Promise<Message[]>,
): () => Message[] {
  let nextAt = 0;
  return () => {
    if (Date.now() >= nextAt && existsSync(markerOf(store, runId))) {
      nextAt = Infinity;
      void query()
        .then((all) => (messages = all))
        .catch(() => undefined)
        .finally(() => (nextAt = Date.now() + QUERY_MS));
    }
    return messages;
  };
}
