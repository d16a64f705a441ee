import { createBirpc, type BirpcReturn } from 'birpc';
import type { Work } from './layout-worker.ts';

const address = new URL('layout-worker.js', import.meta.url);

let calls: Promise<BirpcReturn<Work>> | undefined;

/** A webview can start a worker only from a blob. */
async function start(): Promise<BirpcReturn<Work>> {
  const thread = new Worker(URL.createObjectURL(await (await fetch(address)).blob()));
  return createBirpc<Work>(
    {},
    {
      post: (message) => thread.postMessage(message),
      on: (listener) => thread.addEventListener('message', (event) => void listener(event.data)),
      timeout: -1,
    },
  );
}

/** The layout worker starts on first need, so that loading it does not slow the first drawing. */
export function worker(): Promise<BirpcReturn<Work>> {
  return (calls ??= start());
}
