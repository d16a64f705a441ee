// Records the database of a waiting run, which every later version must be able to resume.
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import Libsql from 'libsql';
import { bundle } from './bundle.mjs';
import { root } from './paths.mjs';

const shell = (id, command, more) => ({ id, type: 'shell', command, ...more });
const workflow = {
  id: 'recorded',
  inputs: { token: 'string' },
  secrets: ['token'],
  steps: [
    shell('flaky', 'echo flaky >> ran; test -e tried || { touch tried; exit 1; }; echo {{inputs.token}}', {
      retry: { attempts: 2, delay: 10 },
    }),
    {
      id: 'each',
      type: 'iterator',
      items: ['a', 'b'],
      runStep: { type: 'shell', command: 'echo each >> ran; echo got {{inputs.item}}' },
    },
    { id: 'gate', type: 'suspend', resumeSchema: { note: 'string' }, after: ['flaky', 'each'] },
    shell('end', 'echo {{steps.flaky.stdout}} {{steps.each.results[1].stdout}} {{steps.gate.data.note}} | tee -a ran'),
  ],
};

await bundle();
const scratch = mkdtempSync(path.join(tmpdir(), 'baton-'));
mkdirSync(path.join(scratch, '.opencode/workflows'), { recursive: true });
writeFileSync(path.join(scratch, '.opencode/workflows/recorded.json'), JSON.stringify(workflow));
const env = { PATH: process.env.PATH, HOME: scratch, WORKFLOW_ENCRYPTION_KEY: 'the key of the recorded databases' };
const args = [path.join(root, 'dist/cli.js'), 'run', 'recorded', 'token=recorded-secret', '--json'];
const { stdout, stderr } = spawnSync(process.execPath, args, { cwd: scratch, env, encoding: 'utf8' });
if (JSON.parse(stdout).status !== 'suspended') throw new Error(`The run does not wait:\n${stdout}${stderr}`);

const database = new Libsql(path.join(scratch, '.opencode/data/workflows.db'));
const [{ value: format }] = database.prepare("SELECT value FROM baton_meta WHERE name = 'format'").all();
const file = path.join(root, 'test/recovery/recorded', format, 'workflows.db');
mkdirSync(path.dirname(file), { recursive: true });
rmSync(file, { force: true });
database.exec(`VACUUM INTO '${file.replaceAll("'", "''")}'`);
database.close();
rmSync(scratch, { recursive: true });
console.log(`Recorded ${path.relative(root, file)}`);
