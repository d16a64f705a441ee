import os from 'node:os';
import path from 'node:path';
import { cp, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { root as repository } from '../../scripts/paths.mjs';
import { BatonError } from '../../src/model/errors.ts';
import { EngineThread } from '../../src/vscode/engine/engine-thread.ts';

const dist = path.join(repository, 'dist');

async function scratch() {
  const folder = await mkdtemp(path.join(os.tmpdir(), 'baton-thread-'));
  onTestFinished(() => rm(folder, { recursive: true, force: true }));
  return folder;
}

function start(file, root) {
  const [deaths, log] = [[], []];
  const thread = new EngineThread(pathToFileURL(file), {
    changed() {},
    logged: (entries) => log.push(...entries),
    died: (message) => deaths.push(message),
  });
  onTestFinished(() => thread.stop());
  const open = async (more) =>
    thread.calls.open({ root, trusted: true, settings: { dirs: ['.'], home: root, ...more } });
  return { thread, deaths, log, open };
}

test('an error keeps its class and code across the thread', async () => {
  const root = await scratch();
  const { thread, open } = start(path.join(dist, 'worker.js'), root);
  await open();
  const error = await thread.calls.call(root, 'start', [{ workflow: 'absent', source: 'test' }]).catch((e) => e);
  expect(error).toBeInstanceOf(BatonError);
  expect(error).toMatchObject({ code: expect.any(String), message: expect.stringContaining('absent') });
});

test.each([true, false])('log entries cross the thread, with `verbose: %s` obeyed', async (verbose) => {
  const root = await scratch();
  await writeFile(path.join(root, 'say.yaml'), 'steps:\n  - { id: say, type: eval, script: console.log("hi") }\n');
  const { thread, open, log } = start(path.join(dist, 'worker.js'), root);
  await open({ verbose });
  await thread.calls.call(root, 'start', [{ workflow: 'say', source: 'test' }]);
  await expect.poll(() => log.at(-1)?.message, { timeout: 30_000 }).toBe('Workflow say completed successfully');
  expect(log.some(({ message }) => message === 'hi')).toBe(verbose);
});

test('a thread that dies is reported and started again, but not for ever', async () => {
  const root = await scratch();
  const file = path.join(root, 'dying.mjs');
  await writeFile(file, "throw new Error('out of luck');");
  const { deaths, open } = start(file, root);
  for (let call = 0; call < 5; call++) await expect(open()).rejects.toMatchObject({ code: 'engine-stopped' });
  expect(deaths).toEqual([
    expect.stringMatching(/out of luck.*restarted/),
    expect.stringMatching(/out of luck.*restarted/),
    expect.stringMatching(/out of luck.*Reload the window/),
  ]);
});

test('a build without the addon for this machine says which build to install', async () => {
  const root = await scratch();
  await cp(dist, path.join(root, 'dist'), { recursive: true, filter: (file) => !file.endsWith('node_modules') });
  await writeFile(path.join(root, 'package.json'), '{"type": "module"}');
  const workflow = path.join(root, 'say.yaml');
  await writeFile(workflow, 'steps:\n  - { id: say, type: shell, command: echo hi }\n');
  const { thread, open } = start(path.join(root, 'dist/worker.js'), root);
  const started = open().then(() => thread.calls.call(root, 'start', [{ workflow, source: 'test' }]));
  await expect(started).rejects.toThrow(`Install the build of Baton for ${process.platform}-${process.arch}`);
});
