import { useEffect, useState } from 'react';
import type { LogChunk } from '../../../src/model/run/summary.ts';
import { host } from '../../host.ts';
import { notify } from '../../store.ts';

/** The page holds only this many bytes of a log, however long it grows. */
export const WINDOW = 48_000;
const POLL_MS = 200;

export function formatBytes(bytes: number): string {
  const [unit, size, digits] = bytes < 1e6 ? ['kB', 1e3, 0] : ['MB', 1e6, 2];
  return `${(bytes / size).toLocaleString(undefined, { maximumFractionDigits: digits })} ${unit}`;
}

/** The part of a log from a byte offset on. With none it is the end, which follows a live log. */
export function useLogWindow(runId: string, key: string, live: boolean, from?: number): LogChunk | undefined {
  const [chunk, setChunk] = useState<LogChunk>();
  useEffect(() => {
    let stopped = false;
    async function read(): Promise<void> {
      for (let size = -1; !stopped; await new Promise((resolve) => setTimeout(resolve, POLL_MS))) {
        if (size >= 0 && (await host.log(runId, key, -1, 1)).size === size) continue;
        const next = await host.log(runId, key, from ?? -WINDOW, WINDOW);
        if (!stopped) setChunk(next);
        if (!live || from !== undefined) return;
        size = next.size;
      }
    }
    read().catch(notify);
    return () => void (stopped = true);
  }, [runId, key, live, from]);
  return chunk;
}
