import { fileURLToPath } from 'node:url';
import { sh } from '../support/steps.ts';
import { workspace } from '../support/workspace.ts';

export const cli = fileURLToPath(new URL('../../dist/cli.js', import.meta.url));

/** A workspace with a quick workflow, one with a gate, and one that lasts until the file `go` is there. */
export function scene(env = {}, atEnd = undefined) {
  const ws = workspace({}, env, atEnd);
  ws.define('greet', {
    description: 'Says hello',
    inputs: { name: 'string', token: { type: 'string', default: 'hunter2-default' } },
    secrets: ['token'],
    steps: [sh('say', 'echo hello {{inputs.name}} {{inputs.token}}')],
  });
  ws.define('ship', [
    { id: 'gate', type: 'suspend', message: 'Ship it?', resumeSchema: { note: 'string' } },
    sh('after', 'echo shipped {{steps.gate.data.note}}'),
  ]);
  ws.define('slow', [
    sh('hold', 'touch began; until [ -e go ]; do [ -e began ] || exit 1; sleep 0.05; done; echo done'),
  ]);
  return ws;
}
