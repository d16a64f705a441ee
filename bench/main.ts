import { cpus, loadavg } from 'node:os';
import { figure, type Row, type Suite } from './measure.ts';

const suites: Record<string, () => Promise<Suite>> = {
  peers: async () => (await import('./peers.ts')).peers,
  'front-ends': async () => (await import('./front-ends.ts')).frontEnds,
  'editor-front-ends': async () => (await import('./editor-front-ends.ts')).editorFrontEnds,
  eval: async () => (await import('./eval.ts')).evaluate,
  engine: async () => (await import('./engine.ts')).engine,
  rounds: async () => (await import('./rounds.ts')).rounds,
  canvas: async () => (await import('./canvas.ts')).canvas,
  'canvas-rounds': async () => (await import('./canvas-rounds.ts')).canvasRounds,
  edits: async () => (await import('./edits.ts')).edits,
  stalls: async () => (await import('./stalls.ts')).stalls,
  steps: async () => (await import('./steps.ts')).steps,
  history: async () => (await import('./history.ts')).history,
  search: async () => (await import('./search.ts')).search,
  'editor-search': async () => (await import('./search.ts')).editorSearch,
  agent: async () => (await import('./agent.ts')).agent,
  mcp: async () => (await import('./mcp.ts')).mcp,
  rerun: async () => (await import('./rerun.ts')).rerun,
  checkpoints: async () => (await import('./checkpoints.ts')).checkpoints,
  scripts: async () => (await import('./scripts.ts')).scripts,
  temporal: async () => (await import('./temporal.ts')).temporal,
  triggers: async () => (await import('./triggers.ts')).triggers,
  webhook: async () => (await import('./webhook.ts')).webhook,
  worktrees: async () => (await import('./worktrees.ts')).worktrees,
};

function line({ work, baton, baseline, beside, unit = 'ms', target }: Row): string {
  const ratio = baton / baseline;
  const goal = target === undefined ? '' : `${figure(target)}${ratio > target ? ' (missed)' : ''}`;
  return `| ${work} | ${figure(baton)} ${unit} | ${beside} | ${figure(baseline)} ${unit} | ${figure(ratio)} | ${goal} |`;
}

// What a suite has started is stopped on `exit`, which a signal would skip.
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => process.exit(1));

const asked = process.argv.slice(2);
const unknown = asked.find((name) => !(name in suites));
if (unknown) throw new Error(`There is no suite "${unknown}". Use any of: ${Object.keys(suites).join(', ')}.`);

console.log(`Node ${process.versions.node}, ${cpus().length} cores of ${cpus()[0]?.model}, load ${loadavg()[0]}`);
for (const name of asked.length > 0 ? asked : Object.keys(suites)) {
  console.log(`\n${name}\n\n| Work | Baton | Beside | Which takes | Ratio | Target |\n|---|--:|---|--:|--:|--:|`);
  for await (const row of (await suites[name]!())()) console.log(line(row));
}
