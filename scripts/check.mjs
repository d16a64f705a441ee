import { reportChecks, runStaticChecks } from './static-checks.mjs';

reportChecks(await runStaticChecks());
