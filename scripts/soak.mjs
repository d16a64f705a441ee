import { parseArgs } from 'node:util';
import { startVitest } from 'vitest/node';
import { root } from './paths.mjs';
import { soakFiles } from './test-files.mjs';

const option = (fallback) => ({ type: 'string', default: String(fallback) });
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { kills: option(1000), minutes: option(Infinity), cases: option(20_000), seed: option(Date.now() % 1e6) },
});
for (const [name, value] of Object.entries(values))
  if (!(Number(value) > 0)) throw new Error(`--${name} takes a number above 0, not "${value}".`);

console.log(`Seed ${values.seed}`);
Object.assign(process.env, {
  BATON_SOAK_KILLS: values.kills,
  BATON_SOAK_MINUTES: values.minutes,
  BATON_TEST_RUNS: values.cases,
  BATON_TEST_SEED: values.seed,
});
await startVitest('test', positionals.length > 0 ? positionals : soakFiles(), {
  root,
  watch: false,
  testTimeout: 0,
});
