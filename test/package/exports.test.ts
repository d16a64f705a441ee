import { execFile } from 'node:child_process';
import { cpSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { root } from '../../scripts/paths.mjs';
import { sh } from '../support/steps.ts';
import { workspace } from '../support/workspace.ts';

const node = (ws, ...args) => promisify(execFile)(process.execPath, args, { cwd: ws.root, env: ws.env });

/** A project that has the package, and none of the libraries that it is built with. */
function consumer(files) {
  const ws = workspace(files);
  for (const name of ['package.json', 'dist'])
    cpSync(join(root, name), ws.path(`node_modules/baton/${name}`), { recursive: true });
  symlinkSync(join(root, 'node_modules/@libsql'), ws.path('node_modules/@libsql'));
  return ws;
}

test('a program runs a workflow and hears its log', async () => {
  const ws = consumer({
    'main.mjs': `
      import { BatonError, openApp } from 'baton';
      import { createLogger } from 'baton/loader';
      const app = await openApp({ root: '.', logger: createLogger({ output: ({ message }) => console.log(message) }) });
      const { result } = await app.settled(await app.start({ workflow: 'w', source: 'mine' }));
      console.log(result.stdout, await app.report('none').catch((error) => error instanceof BatonError));
      await app.close();`,
  });
  ws.define('w', [sh('a', 'echo hi')]);
  expect((await node(ws, 'main.mjs')).stdout).toBe(
    'Workflow w started\nStep completed\nWorkflow w completed successfully\nhi true\n',
  );
});

test('the types stand alone, take a right workflow, and refuse wrong steps at any depth', async () => {
  const nested = (step) =>
    `{ id: 'a', type: 'iterator', items: [], runSteps: [{ id: 'b', type: 'iterator', items: [], runStep: ${step} }] }`;
  const inCase = (step) =>
    `{ id: 'r', type: 'repeat', max: 2, delay: '1s', runSteps: [{ id: 'b', type: 'branch', cases: [{ id: 'c', runSteps: [${step}] }] }] }`;
  const wrong = [
    inCase(`{ id: 'a', type: 'shell' }`),
    `{ id: 'r', type: 'repeat', runSteps: [] }`,
    `{ id: 'a', type: 'shel', command: '' }`,
    `{ id: 'a', type: 'shell' }`,
    `{ type: 'shell', command: '' }`,
    `{ id: 'a', type: 'shell', command: '', url: '' }`,
    nested(`{ type: 'http', url: '', method: 'GOT' }`),
  ];
  const compilerOptions = { strict: true, noEmit: true, module: 'nodenext', lib: ['es2022'], types: [] };
  const ws = consumer({
    'tsconfig.json': JSON.stringify({ compilerOptions, files: ['main.mts'] }),
    'main.mts': [
      `import { openApp, type WorkflowDefinition } from 'baton'; import { createLogger } from 'baton/loader';`,
      `void openApp({ root: '.', logger: createLogger({ format: 'json' }) });`,
      `({ id: 'w', inputs: { v: 'string' }, steps: [${inCase(`{ id: 'a', type: 'shell', command: '' }`)}, ${nested(`{ type: 'shell', command: '', retry: { attempts: 2 } }`)}] }) satisfies WorkflowDefinition;`,
      ...wrong.map((step) => `({ steps: [${step}] }) satisfies WorkflowDefinition;`),
    ].join('\n'),
  });
  await node(ws, join(root, 'scripts/types.mjs'), ws.path('node_modules/baton/types'));
  const { stdout } = await node(ws, join(root, 'node_modules/typescript/bin/tsc')).catch((error) => error);
  expect(stdout.match(/^\S+?\(\d+/gm), stdout).toEqual(wrong.map((_, index) => `main.mts(${index + 4}`));
}, 480_000);
