import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, existsSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { stringify } from 'yaml';
import { openApp } from '../../src/app/open-app.ts';
import { historyFoldersOf } from '../../src/store/store-place.ts';

/**
 * A scratch workspace with a home of its own, removed with its apps when the test ends.
 * Its path has a space and non-Latin letters, so every test covers those.
 * Pass `afterAll` as `atEnd` for one that a file's tests share.
 */
export function workspace(files = {}, extraEnv = {}, atEnd = onTestFinished) {
  const base = realpathSync(mkdtempSync(join(tmpdir(), 'baton-')));
  const root = join(base, 'my проект');
  const env = { PATH: process.env.PATH, HOME: join(base, 'home'), BATON_HOME: join(base, 'state'), ...extraEnv };
  const apps = [];
  let shared;

  const self = {
    base,
    root,
    env,
    path: (name) => join(root, name),
    /** A path in the folder that has the database and the logs. */
    stored: (name = '') => join(historyFoldersOf(root)[0], name),
    exists: (name) => existsSync(join(root, name)),
    read: (name) => readFileSync(join(root, name), 'utf8'),
    write(name, content) {
      mkdirSync(dirname(join(root, name)), { recursive: true });
      writeFileSync(join(root, name), content);
      return join(root, name);
    },
    /** Writes a workflow, given as text, as a definition or as a list of steps. */
    define(id, definition) {
      const whole = Array.isArray(definition) ? { steps: definition } : definition;
      return self.write(
        `.opencode/workflows/${id}.yaml`,
        typeof whole === 'string' ? whole : stringify({ id, ...whole }),
      );
    },
    /** Another app on this workspace, as a second window would be. */
    async open(options = {}) {
      const app = await openApp({ root, ...options, env: { ...env, ...options.env } });
      apps.push(app);
      return app;
    },
    /** The one app that `start` and `run` use. */
    app: () => (shared ??= self.open()),
    async start(definition, inputs = {}) {
      self.define('test', definition);
      return (await self.app()).start({ workflow: 'test', inputs, source: 'test' });
    },
    /** Runs a workflow until it ends or waits for a person, and gives its report. */
    async run(definition, inputs = {}) {
      const runId = await self.start(definition, inputs);
      return (await self.app()).settled(runId);
    },
  };
  for (const folder of [root, env.HOME]) mkdirSync(folder, { recursive: true });
  for (const [name, content] of Object.entries(files)) self.write(name, content);
  atEnd(async () => {
    await Promise.all(apps.map((app) => app.close()));
    rmSync(base, { recursive: true, force: true, maxRetries: 3 });
  });
  return self;
}
