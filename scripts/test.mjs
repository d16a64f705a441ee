import { spawn } from 'node:child_process';
import { once } from 'node:events';
import os from 'node:os';
import { canHaveCodeServer, codeServerCommand } from './code-server.mjs';
import { installDependencies } from './dependencies.mjs';
import { installCommitlint, installVsce, openCodePrograms } from './npm-tools.mjs';
import { oldGitFolder } from './old-git.mjs';
import { root } from './paths.mjs';
import { reportChecks, runStaticChecks } from './static-checks.mjs';
import { temporalProgram } from './temporal-cli.mjs';
import { installTestTools } from './test-tools.mjs';

// One micromamba at a time, since they share a package cache.
const installPrograms = () =>
  temporalProgram()
    .then(oldGitFolder)
    .then(() => canHaveCodeServer() && codeServerCommand());

await Promise.all([
  installDependencies(),
  installTestTools(),
  installPrograms(),
  openCodePrograms(),
  installVsce(),
  installCommitlint(),
]);
const vitest = ['node_modules/vitest/vitest.mjs', 'run', ...process.argv.slice(2)];
const tests = spawn(process.execPath, vitest, { cwd: root, stdio: 'inherit' });
// The checks inherit this, so they take only the time that the tests leave over.
os.setPriority(os.constants.priority.PRIORITY_LOW);
const [[code], failed] = await Promise.all([once(tests, 'exit'), runStaticChecks()]);
process.exitCode = code ?? 1;
reportChecks(failed);
