import { expect, test } from 'vitest';
import { sh, untilFile } from '../support/steps.ts';
import { workspace } from '../support/workspace.ts';
import { runOnTerminal } from './on-terminal.ts';

test('on a terminal, a running step shows its time, and an approval is asked field by field', async () => {
  const ws = workspace();
  const properties = {
    count: { type: 'integer' },
    lane: { enum: ['beta', 'stable'], default: 'beta' },
    pin: { type: 'string', format: 'password' },
  };
  const resumeSchema = { type: 'object', properties, required: ['count', 'pin'] };
  ws.define('w', [
    sh('build', untilFile('go')),
    { id: 'gate', type: 'suspend', message: 'Ship it?', resumeSchema },
    sh('ship', 'echo {{steps.gate.data.count}} {{steps.gate.data.lane}} {{steps.gate.data.pin}} > shipped'),
  ]);
  const terminal = runOnTerminal(ws);
  await terminal.sees(/build \d+\.\d s/);
  ws.write('go', '');
  for (const [prompt, answer] of [
    [/Ship it\?\s+approve \/ reject \/ later\? $/, 'what'],
    [/first letter\.\s+approve \/ reject \/ later\? $/, 'a'],
    [/count \(integer\): $/, 'many'],
    [/whole number\.\s+count \(integer\): $/, '3'],
    [/lane \(beta \/ stable, default beta\): $/, ''],
    [/pin \(string, hidden\): $/, 'open-sesame'],
  ])
    await terminal.answer(prompt, answer);
  expect(await terminal.exited).toBe(0);
  expect(ws.read('shipped')).toBe('3 beta open-sesame\n');
  expect(terminal.screen()).not.toContain('open-sesame');
}, 120_000);
