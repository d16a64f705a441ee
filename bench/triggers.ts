import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { App } from '../src/app/api.ts';
import { openApp } from '../src/app/open-app.ts';
import { DEBOUNCE_MS } from '../src/triggers/file/file-runs.ts';
import { median, scratch, sideBySide, type Suite } from './measure.ts';

const FILES = Number(process.env.BENCH_FILES ?? 100_000);
const IDLE_MS = 3000;

function fill(folder: string, count: number): void {
  for (let index = 0; index < count; index++) {
    const parent = join(folder, String(Math.floor(index / 50)));
    if (index % 50 === 0) mkdirSync(parent, { recursive: true });
    writeFileSync(join(parent, `${index}.ts`), '');
  }
}

/** A workspace with 1,000 files in `src` and others beside it, and a way to open it with its trigger armed. */
function repository(others: number): { root: string; open(): Promise<App> } {
  const root = scratch();
  const env = { ...process.env, BATON_HOME: scratch(), WORKFLOW_DIRS: '.opencode/workflows' };
  const file = join(root, '.opencode/workflows/check.json');
  fill(join(root, 'src'), 1000);
  fill(join(root, 'vendor'), others);
  mkdirSync(join(root, '.opencode/workflows'), { recursive: true });
  const trigger = { event: 'file.change', pattern: 'src/**/*.ts' };
  const steps = [{ id: 'first', type: 'wait', durationMs: 0 }];
  writeFileSync(file, JSON.stringify({ id: 'check', trigger, steps }));
  return {
    root,
    async open() {
      const app = await openApp({ root, env, recover: true });
      await app.enable(file);
      if (!(await app.firesTriggers())) throw new Error('The trigger is not armed.');
      return app;
    },
  };
}

async function idleCpu(): Promise<number> {
  const before = process.cpuUsage();
  await sleep(IDLE_MS);
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}

async function saveToFirstStep(app: App, file: string): Promise<number> {
  const savedAt = Date.now();
  writeFileSync(file, String(savedAt));
  await app.fileSaved(file);
  for (;;) {
    await sleep(2 * DEBOUNCE_MS);
    const [run] = await app.runs({ limit: 1 });
    const startedAt = run && (await app.step(run.runId, 'first'))?.startedAt;
    if (startedAt && startedAt > savedAt) return startedAt - savedAt - DEBOUNCE_MS;
  }
}

export const triggers: Suite = async function* () {
  const [large, small] = [repository(FILES - 1000), repository(0)];
  const arming = (place: typeof large) => async (): Promise<void> => (await place.open()).close();
  const [baton, baseline] = await sideBySide(5, arming(large), arming(small));
  const work = `Arming src/**/*.ts among ${FILES.toLocaleString('en')} files`;
  yield { work, baton, baseline, beside: 'src/ alone', target: 1.2 };

  const app = await large.open();
  const delays: number[] = [];
  for (let index = 0; index < 7; index++)
    delays.push(await saveToFirstStep(app, join(large.root, `src/0/${index}.ts`)));
  yield {
    work: 'Save to first step, less the debounce',
    baton: median(delays),
    baseline: 50,
    beside: 'the budget',
    target: 1,
  };
  yield {
    work: 'CPU while armed and idle',
    baton: await idleCpu(),
    baseline: IDLE_MS,
    beside: 'the time passed',
    target: 0.01,
  };
  await app.close();
};
