import { mkdirSync, writeFileSync } from 'node:fs';
import { measure } from './work.mjs';

const { openApp } = await import(new URL('../../dist/index.js', import.meta.url).href);

const steps = {
  empty: () => ({ type: 'wait', durationMs: 0 }),
  read: (id) => ({ type: 'file', action: 'read', path: `${id}.txt` }),
  shell: () => ({ type: 'shell', command: 'echo ok' }),
};

mkdirSync('.opencode/workflows', { recursive: true });
const app = await openApp({ root: process.cwd() });

await measure(async ({ name, shape, kind, ids }) => {
  const all = ids.map((id) => ({ id, ...steps[kind](id), ...(shape === 'fan' && { after: [] }) }));
  writeFileSync(`.opencode/workflows/${name}.json`, JSON.stringify({ id: name, steps: all }));
  await app.definition(name);
  return async () => {
    const { steps: done } = await app.settled(await app.start({ workflow: name, source: 'bench' }));
    return () => Object.fromEntries(ids.map((id) => [id, done[id]?.output]));
  };
});
