import { cpSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { growth } from './growth.ts';
import { chain, emptyStep, figure, median, openBench, scratch, type Row, type Suite } from './measure.ts';
import { installPeers } from './peers/install.mjs';
import { startPostgres } from './peers/postgres.ts';
import { trial, type Engine, type Order, type Trial } from './peers/trial.ts';
import { peakMegabytes } from './process.ts';

const ROUNDS = Number(process.env.BATON_BENCH_ROUNDS ?? 5);
const QUIET = {
  MASTRA_TELEMETRY_DISABLED: '1',
  MASTRA_OFFLINE: '1',
  LANGSMITH_TRACING: 'false',
  LANGCHAIN_TRACING_V2: 'false',
  DO_NOT_TRACK: '1',
  NODE_NO_WARNINGS: '1',
};

const plain: Order = { shape: 'chain', kind: 'empty', size: 100, runs: 1, rounds: ROUNDS };
const fewer = Math.min(ROUNDS, 3);

/** `gain` is how many times faster Baton is to be. A peer is cut off at `patience` times the best before it. */
const RACES: { work: string; order: Order; gain: number; patience?: number }[] = [
  { work: 'Chain of 100 empty steps', order: plain, gain: 10 },
  { work: 'Chain of 1,000 empty steps', order: { ...plain, size: 1000, rounds: fewer }, gain: 10 },
  { work: 'Fan of 1,000', order: { ...plain, shape: 'fan', size: 1000, rounds: fewer }, gain: 10 },
  { work: '200 runs of three steps', order: { ...plain, size: 3, runs: 200, rounds: fewer }, gain: 5 },
  { work: '100 steps of 100 kB each', order: { ...plain, kind: 'read', rounds: 1 }, gain: 3, patience: 20 },
  { work: 'Shell chain of 100', order: { ...plain, kind: 'shell' }, gain: 2 },
];

/** Baton beside the best of the peers, with the others' figures in brackets. */
function besideBest(ours: Trial, theirs: Trial[], field: 'ms' | 'peak' | 'stored'): Omit<Row, 'work'> {
  const unit = field === 'ms' ? 'ms' : 'MB';
  const [best, ...others] = theirs.toSorted((one, other) => +one.cutOff - +other.cutOff || one[field] - other[field]);
  const shown = others.map(({ name, cutOff, [field]: value }) =>
    cutOff ? `${name} cut off${value ? ` at ${figure(value)} ${unit}` : ''}` : `${name} ${figure(value)} ${unit}`,
  );
  return { baton: ours[field], baseline: best![field], beside: `${best!.name} (${shown.join(', ')})`, unit };
}

async function* races(baton: Engine, rivals: Engine[]): AsyncGenerator<Row> {
  for (const { work, order, gain, patience = 3 } of RACES) {
    const ours = await trial(baton, order);
    const theirs: Trial[] = [];
    for (const rival of rivals) {
      const limit = theirs.length > 0 ? Math.max(2000, patience * Math.min(...theirs.map(({ ms }) => ms))) : undefined;
      theirs.push(await trial(rival, order, limit));
    }
    yield { work, ...besideBest(ours, theirs, 'ms'), target: 1 / gain };
    if (order.kind !== 'read') continue;
    yield { work: 'Their database', ...besideBest(ours, theirs, 'stored'), target: 1 };
    yield { work: 'Peak memory meanwhile', ...besideBest(ours, theirs, 'peak') };
  }
}

/** From the launch of a process to its end, with one run of three steps between. Only DBOS finds its database made. */
async function* starts({ node, env }: Engine, rivals: Engine[]): AsyncGenerator<Row> {
  const order = JSON.stringify({ ...plain, size: 3, rounds: 1, cold: true });
  const commands = [
    { name: 'Baton', words: ['dist/cli.js', 'run', 'first'] },
    { name: 'bare Node with libSQL', words: ['bench/peers/bare.mjs'] },
    ...rivals.map(({ name, script }) => ({ name, words: [script, order] })),
  ].map((command) => ({ ...command, times: [] as number[], peaks: [] as number[] }));
  for (let round = 0; round < ROUNDS; round++)
    for (const { words, times, peaks } of commands) {
      const bench = await openBench();
      bench.job('first', chain(3, emptyStep));
      await bench.app.close();
      const start = performance.now();
      peaks.push(await peakMegabytes(words, { root: bench.root, env }, node));
      times.push(performance.now() - start);
    }
  const [ours, bare, ...theirs] = commands.map(({ name, times, peaks }): Trial => {
    return { name, cutOff: false, ms: median(times), peak: median(peaks), stored: 0 };
  }) as [Trial, Trial, ...Trial[]];
  const work = 'Process start to a first result';
  const embedded = theirs.filter(({ name }) => name !== 'DBOS');
  yield { work, ...besideBest(ours, embedded, 'ms'), target: 0.5 };
  yield { work, baton: ours.ms, baseline: theirs[0]!.ms, beside: 'DBOS, with its server up' };
  yield { work: 'Its peak memory', ...besideBest(ours, theirs, 'peak') };
  yield { work: 'Its peak memory', baton: ours.peak, baseline: bare.peak, beside: bare.name, unit: 'MB', target: 1.2 };
}

export const peers: Suite = async function* () {
  const { node, folders } = await installPeers();
  const postgres = await startPostgres();
  try {
    const own = { BATON_HOME: scratch(), WORKFLOW_DIRS: '.opencode/workflows', BENCH_POSTGRES: postgres.url };
    const env = { PATH: process.env.PATH, HOME: scratch(), ...QUIET, ...own };
    // DBOS goes first: it is never far from the best, so it sets the limit for the others.
    const rivals = ['DBOS', 'LangGraph', 'Mastra'].map((name): Engine => {
      const [id, folder] = [name.toLowerCase(), scratch()];
      cpSync('bench/peers', folder, { recursive: true });
      symlinkSync(join(folders[id], 'node_modules'), join(folder, 'node_modules'));
      return { name, node, env, script: join(folder, `${id}.mjs`) };
    });
    const baton = { name: 'Baton', node, env, script: resolve('bench/peers/baton.mjs') };
    yield* races(baton, rivals);
    yield* starts(baton, rivals);
  } finally {
    await postgres.stop();
  }
  yield* growth();
};
