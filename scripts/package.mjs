import { packageExtension } from './vsix.mjs';

await packageExtension(process.argv[2]);
