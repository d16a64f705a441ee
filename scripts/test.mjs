import { spawnSync } from 'node:child_process';
import { canHaveCodeServer, codeServerCommand } from './code-server.mjs';
import { installDependencies } from './dependencies.mjs';
import { root } from './paths.mjs';
import { runStaticChecks } from './static-checks.mjs';
import { temporalProgram } from './temporal-cli.mjs';
import { installTestTools } from './test-tools.mjs';

// One micromamba at a time, since they share a package cache.
const installPrograms = () => temporalProgram().then(() => canHaveCodeServer() && codeServerCommand());

await Promise.all([installDependencies(), installTestTools(), installPrograms()]);
await runStaticChecks();
const vitest = ['node_modules/vitest/vitest.mjs', 'run', ...process.argv.slice(2)];
process.exitCode = spawnSync(process.execPath, vitest, { cwd: root, stdio: 'inherit' }).status ?? 1;
