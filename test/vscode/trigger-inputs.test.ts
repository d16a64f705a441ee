import { expect, test } from 'vitest';
import { withChangedFile } from '../../src/vscode/commands/trigger-inputs.ts';
import { workspace } from '../support/workspace.ts';

test.for([
  ['{{inputs.changedFile}}', 'a.js', { changedFile: 'a.js' }],
  ['{{inputs.changedFiles}}', 'a.js', { changedFiles: ['a.js'] }],
  ['{{inputs.changedFile}}', undefined, { changedFile: undefined }],
  ['{{inputs.own}}', 'a.js', {}],
])('a run by hand of "echo %s" with %s in front asks for %j', async ([words, file, asked]) => {
  const ws = workspace();
  ws.define('lint', {
    trigger: { event: 'file.save', pattern: '*.js' },
    inputs: { own: { default: 1 } },
    steps: [{ id: 'say', type: 'shell', command: `echo ${words}` }],
  });
  const workflow = await (await ws.app()).definition('lint');
  const fields = Object.entries(workflow.inputs).map(([name, input]) => ({ name, input, secret: false }));
  const shown = withChangedFile(fields, workflow, file).map(({ name, value }) => [name, value]);
  expect(Object.fromEntries(shown)).toStrictEqual({ ...asked, own: undefined });
});
