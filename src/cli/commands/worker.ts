import { work } from '../../app/cluster/worker.ts';
import { findRoot } from '../../app/find-root.ts';
import { plain, printStatus } from '../output/text.ts';

export async function worker({ slots }: { slots: number }): Promise<void> {
  const stopping = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, () => stopping.abort());
  await work({
    root: findRoot(process.cwd()),
    slots,
    signal: stopping.signal,
    ready: ({ address, namespace, queue }) =>
      printStatus(
        `Working on "${plain(queue)}" in "${plain(namespace)}" at ${plain(address)}, with ${slots} slots. Press Ctrl+C to stop.`,
      ),
    warn: (message) => printStatus(plain(message)),
  });
}
