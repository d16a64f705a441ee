// The parent of a long-lived program, run by `node -e` with the GuardSettings of guard.ts. Its stdin closes however
// Baton ends, `kill -9` included, and it then stops the program's whole process group.
const { spawn } = require('node:child_process');

const { ELECTRON_RUN_AS_NODE, BATON_GUARD, ...env } = process.env;
const { command, environment, relayStdin, shutdownRequest, sigtermAfterMs, sigkillAfterMs } = JSON.parse(BATON_GUARD);
const [program, ...args] = command;
const hasGroups = process.platform !== 'win32';

// These come before the spawn: a signal that ended the guard would leave the program running.
process.on('SIGTERM', stop);
// The terminal sends these to Baton too, which then stops its steps before their servers.
for (const signal of ['SIGINT', 'SIGHUP']) process.on(signal, () => {});

const child = spawn(program, args, {
  env: { ...env, ...environment },
  stdio: [relayStdin ? 'pipe' : 'ignore', 1, 2],
  detached: hasGroups,
  windowsHide: true,
});

function send(signal) {
  try {
    if (hasGroups) process.kill(-child.pid, signal);
    else child.kill(signal);
  } catch {
    // It has ended already, or never started.
  }
}

function exit(reason) {
  send('SIGKILL');
  process.stderr.on('error', () => {}).write(`${reason}\n`, () => process.exit());
}

async function stop() {
  if (shutdownRequest) {
    const { url, headers } = shutdownRequest;
    await fetch(url, { method: 'POST', headers, signal: AbortSignal.timeout(5000) }).catch(() => {});
  }
  child.stdin?.end();
  setTimeout(send, sigtermAfterMs, 'SIGTERM');
  setTimeout(send, sigkillAfterMs, 'SIGKILL');
}

child.on('error', ({ code }) =>
  exit(`The program "${program}" ${code === 'ENOENT' ? 'was not found.' : `cannot be run: ${code}`}`),
);
child.on('exit', (code, signal) => exit(`It ended with ${signal ?? `exit code ${code}`}.`));
child.stdin?.on('error', () => {});
process.stdin.on('data', (data) => child.stdin?.write(data)).on('close', stop);
