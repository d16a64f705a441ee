import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { untilFile } from '../../support/steps.ts';
import { ENV, inBase } from './machine.ts';

/** What the workflows call. `once` fails the first time for each name, and `work held` lasts until there is a file `go`. */
const SCRIPTS = {
  once: 'test -e "../tried-$1" || { touch "../tried-$1"; exit 1; }\n',
  work: `echo $1 >> ../ran; [ $1 = held ] || exit 0; echo $$ > ../pid; ${untilFile('../go')}\n`,
};

export async function until(holds) {
  for (const deadline = Date.now() + 120_000; !(await holds()); await sleep(50))
    if (Date.now() > deadline) throw new Error(`This never came true: ${holds}`);
}

export const isHeld = () => existsSync(inBase('pid')) && readFileSync(inBase('pid'), 'utf8').endsWith('\n');

/** A workspace in `BASE` with the files of `workflows/<name>`, driven by the build in the folder `dist`. */
export function recordedWorkspace(dist, name, moreEnv = {}) {
  const [root, env] = [inBase(name), { ...ENV, ...moreEnv }];
  cpSync(new URL(`workflows/${name}`, import.meta.url), join(root, '.opencode/workflows'), { recursive: true });
  for (const [script, source] of Object.entries(SCRIPTS)) writeFileSync(inBase(script), source);

  function start(...args) {
    const preload = ['--import', new URL('neutral-host.mjs', import.meta.url).href];
    const child = spawn(process.execPath, [...preload, join(dist, 'cli.js'), ...args], { cwd: root, env });
    return { child, ended: Promise.all([text(child.stdout), text(child.stderr), once(child, 'exit')]) };
  }

  return {
    root,
    env,
    start,
    /** Runs a command that must leave its run in `status`, and gives the run's id. */
    async reach(status, ...args) {
      const [stdout, stderr] = await start(...args, '--json').ended;
      const report = JSON.parse(stdout);
      if (report.status !== status) throw new Error(`"${args.join(' ')}" is not ${status}:\n${stdout}${stderr}`);
      return report.runId;
    },
    /** Kills a command once `ready` holds, and the step that it left held. */
    async kill(ready, ...args) {
      const { child, ended } = start(...args);
      // The pause lets the command store what it knows of the step.
      await until(ready)
        .then(() => sleep(500))
        .finally(() => child.kill('SIGKILL'));
      await ended;
      if (isHeld()) process.kill(Number(readFileSync(inBase('pid'), 'utf8')), 'SIGKILL');
      rmSync(inBase('pid'), { force: true });
    },
    /** For what the command line cannot do. */
    async withApp(work) {
      const { openApp } = await import(pathToFileURL(join(dist, 'index.js')).href);
      const app = await openApp({ root, env });
      return work(app).finally(() => app.close());
    },
    latestRun() {
      return this.withApp(async (app) => (await app.runs())[0].runId);
    },
  };
}
