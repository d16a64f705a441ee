import { expect } from 'vitest';
import { gate, lines } from '../recovery/scene.ts';
import { sh } from '../support/steps.ts';

const MOST_OPEN = 10;
const REFUSALS = ['killed', 'database-unwritable', 'database-locked'];
/** What a second answer, or one to a question that has just closed, is told. */
const TOO_LATE = ['already-answered', 'run-ended', 'not-waiting'];

/** A step that notes each of its tries in the file `ran`, even while its window's disk is full. */
const noted = (id, after, { note = '', then = ':', ...more } = {}) =>
  sh(id, `ulimit -S -f unlimited; echo {{inputs.name}} ${id} $$ ${note} >> ran; echo $$; ${then}`, { after, ...more });

const STEPS = [
  noted('first', []),
  noted('safe', ['first'], { idempotent: true, then: 'sleep 0.05' }),
  // Its first try ends only when Baton ends it, after its window was killed.
  noted('hangs', ['first'], { then: '[ -e calm ] || ! mkdir {{inputs.name}} || exec sleep 3600' }),
  { id: 'pause', type: 'wait', durationMs: 30, after: ['first'] },
  gate('gate', { after: ['safe'], resumeSchema: { word: 'string' } }),
  noted('approved', ['gate'], { note: '{{steps.gate.data.word}}' }),
  noted('last', ['approved', 'hangs', 'pause']),
];

/** Starts runs and answers their questions through the windows, and keeps its own account of what they promised. */
export async function hireClerk(ws, anyWindow, faults) {
  ws.define('soak', { inputs: { name: 'string' }, steps: STEPS });
  const reader = await ws.app();
  const [started, approvals, agains, finished] = [[], new Map(), new Map(), new Map()];
  const [calls, answering] = [new Set(), new Set()];
  let serial = 0;

  async function call(refusals, ...request) {
    const calling = anyWindow().call(...request);
    calls.add(calling);
    const reply = await calling;
    calls.delete(calling);
    if (!reply.ok && !refusals.includes(reply.code)) faults.push(`${request[0]}: ${reply.code}: ${reply.message}`);
    return reply;
  }
  const resume = (runId, request) => call([...REFUSALS, ...TOO_LATE], 'resume', runId, request);
  const open = () => reader.runs({ workflowId: 'soak', statuses: ['running', 'suspended'], limit: 1000 });
  const triesOf = (ledger, name, id) => ledger.filter((line) => line.startsWith(`${name} ${id} `));

  async function approve(runId, step) {
    const word = `word${++serial}`;
    if (!(await resume(runId, { step, data: { word } })).ok) return;
    if (approvals.has(runId)) faults.push(`Two answers to ${runId} were acknowledged.`);
    approvals.set(runId, word);
  }

  async function answer({ runId, inputs }, { key, kind }) {
    if (answering.has(runId + key)) return;
    answering.add(runId + key);
    if (kind === 'interrupted') {
      const step = `${inputs.name} ${/^main\/(\w+)/.exec(key)[1]}`;
      agains.set(step, (agains.get(step) ?? new Set()).add(key));
      await resume(runId, { step: key, choice: 'again' });
    } else await Promise.all([approve(runId, key), approve(runId, key)]);
    answering.delete(runId + key);
  }

  return {
    quiet: () => Promise.all(calls),

    async start() {
      if ((await open()).length >= MOST_OPEN) return;
      const reply = await call(REFUSALS, 'start', {
        workflow: 'soak',
        inputs: { name: `r${++serial}` },
        source: 'test',
      });
      if (reply.ok) started.push(reply.value);
    },

    /** Notes what has finished, sends answers without waiting for them, and gives the runs that are still open. */
    async tend() {
      const reports = await Promise.all((await open()).map(({ runId }) => reader.report(runId)));
      for (const report of reports) {
        for (const [id, { status, output }] of Object.entries(report.steps))
          if (status === 'completed' && !finished.has(report.runId + id)) finished.set(report.runId + id, output);
        for (const question of report.questions) void answer(report, question);
      }
      return reports;
    },

    /** Holds the database and the file `ran` against the account. Only a full disk excuses a failed run. */
    async audit() {
      const runs = await reader.runs({ workflowId: 'soak', limit: 1e6 });
      const ledger = lines(ws);
      expect(
        runs.map(({ runId }) => runId),
        'no run is lost',
      ).toEqual(expect.arrayContaining(started));
      for (const { runId } of runs) {
        const { status, error, steps, inputs } = await reader.report(runId);
        if (status !== 'completed') expect(error, `${runId} is ${status}`).toMatch(/EFBIG/);
        if (approvals.has(runId) && (status === 'completed' || steps.gate.status === 'completed'))
          expect(steps.gate.output.data.word, 'no approval is lost').toBe(approvals.get(runId));
        for (const { id, idempotent } of STEPS.filter(({ type }) => type === 'shell')) {
          const [step, tries] = [`${inputs.name} ${id}`, triesOf(ledger, inputs.name, id)];
          if (!idempotent)
            expect(tries.length, `${step} repeats unasked`).toBeLessThanOrEqual(1 + (agains.get(step)?.size ?? 0));
          if (finished.has(runId + id))
            expect(steps[id].output, `${step} stays finished`).toEqual(finished.get(runId + id));
          if (status === 'completed') expect(steps[id].status, step).toBe('completed');
          if (steps[id].status !== 'completed') continue;
          const word = id === 'approved' ? ` ${steps.gate.output.data.word}` : '';
          expect(tries.at(-1), 'the try that finished is the last').toBe(
            `${step} ${steps[id].output.stdout.trim()}${word}`,
          );
        }
      }
      const completed = runs.filter(({ status }) => status === 'completed').length;
      return {
        runs: runs.length,
        completed,
        approvals: approvals.size,
        interrupted: agains.size,
        effects: ledger.length,
      };
    },
  };
}
