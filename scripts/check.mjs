import { runStaticChecks } from './static-checks.mjs';

await runStaticChecks();
