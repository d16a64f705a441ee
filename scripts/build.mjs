import { bundle } from './bundle.mjs';

await bundle(undefined, { sourcemap: process.argv.includes('--sourcemap') });
