// Records what a build stores for waiting, killed and failed runs, which every later build must be able to finish.
import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { createJiti } from 'jiti';
import { root } from './paths.mjs';

const [folder] = process.argv.slice(2);
if (!folder) throw new Error('Name the build to record with: npm run record-runs -- <the dist folder of a checkout>');

const jiti = createJiti(path.join(root, 'test/recovery/recorder/machine.ts'));
const { RECORDED, takeBase } = await jiti.import('./machine.ts');
const { recordLocal } = await jiti.import('./record-local.ts');
const { recordTemporal } = await jiti.import('./record-temporal.ts');

const recordings = {};
for (const [name, record] of Object.entries({ local: recordLocal, temporal: recordTemporal })) {
  const release = await takeBase();
  recordings[name] = await record(path.resolve(folder)).finally(release);
}

const { sql } = recordings.local.files['steps/.opencode/data/workflows.db'];
const [, format] = /"baton_meta" VALUES \('format','(\d+)'\)/.exec(sql.join());
mkdirSync(path.join(RECORDED, format), { recursive: true });
for (const [name, recording] of Object.entries(recordings)) {
  const file = path.join(RECORDED, format, `${name}.json`);
  writeFileSync(file, `${JSON.stringify(recording, null, 1)}\n`);
  console.log(`Recorded ${path.relative(root, file)}`);
}
