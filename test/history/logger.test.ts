import { expect, onTestFinished, test, vi } from 'vitest';
import { createLogger } from '../../src/app/logger.ts';
import { baton } from '../support/cli.ts';
import { sh } from '../support/steps.ts';
import { workspace } from '../support/workspace.ts';

const SECRET = 'hunter2-hunter2';

async function logged(options, steps) {
  const ws = workspace();
  const entries = [];
  ws.define('w', { inputs: { token: 'string' }, secrets: ['token'], steps });
  const app = await ws.open({ logger: createLogger({ output: (entry) => entries.push(entry), ...options }) });
  const report = await app.settled(await app.start({ workflow: 'w', inputs: { token: SECRET }, source: 'test' }));
  return { entries, report, app, lines: () => entries.map((e) => `${e.level} ${e.stepId ?? '-'} ${e.message}`) };
}

test('a run is told from start to end, across a wait for a person', async () => {
  const { entries, report, app, lines } = await logged({}, [
    sh('a', 'echo hi'),
    { id: 'gate', type: 'suspend', message: 'Go?' },
    sh('b', 'exit 3'),
  ]);
  await app.resume(report.runId);
  await app.settled(report.runId);
  expect(lines()).toEqual([
    'info - Workflow w started',
    'info a Step completed',
    'info gate Step asks: Go?',
    'info - Workflow w is waiting for a person',
    'info - Workflow w resumed',
    'info gate Step completed',
    expect.stringMatching(/^error b Step failed: .*3/),
    expect.stringMatching(/^error - Workflow w failed/),
  ]);
  for (const entry of [entries[1], entries.at(-1)])
    expect(entry).toMatchObject({ workflowId: 'w', runId: report.runId, durationMs: expect.any(Number) });
});

test('verbose adds commands and what steps print, with secrets masked', async () => {
  const { entries, lines } = await logged({ verbose: true }, [sh('a', 'echo got {{inputs.token}} >&2; exit 1')]);
  expect(lines()).toEqual(expect.arrayContaining(['debug a Step started', expect.stringMatching(/^debug a got \*+$/)]));
  expect(JSON.stringify(entries)).not.toContain(SECRET);
});

test('an output that throws stops no run', async () => {
  const output = () => {
    throw new Error('full');
  };
  expect((await logged({ output }, [sh('a', 'true')])).report.status).toBe('completed');
});

test('a text entry is one line, whatever its message', () => {
  const write = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  onTestFinished(() => write.mockRestore());
  const logger = createLogger();
  logger.debug('unseen');
  logger.warn('a\nb\x1b', { workflowId: 'w', runId: '0123456789', stepId: 's', durationMs: 0 });
  logger.info('bare');
  expect(write.mock.calls.flat()).toEqual([
    '[workflow] [WARN] [workflow=w run=01234567 step=s duration=0ms] a\\nb\\x1b\n',
    '[workflow] [INFO] bare\n',
  ]);
  expect(() => createLogger({ format: 'xml' })).toThrow('Use text or json');
});

test('on the CLI, --log-format and WORKFLOW_VERBOSE put entries in place of progress', async () => {
  const ws = workspace();
  ws.define('w', [sh('a', 'echo hi')]);
  const { stderr } = await baton(ws, ['run', 'w', '--log-format', 'json', '--json']);
  expect(
    stderr
      .trimEnd()
      .split('\n')
      .map((line) => JSON.parse(line).message),
  ).toEqual(['Workflow w started', 'Step completed', 'Workflow w completed successfully']);
  const verbose = await baton(ws, ['run', 'w'], { env: { WORKFLOW_VERBOSE: 'true' } });
  expect(verbose.stderr).toMatch(/^\[workflow\] \[DEBUG\] \[workflow=w run=\w{8} step=a\] hi$/m);
});
