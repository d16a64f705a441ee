import { fenced } from '../model/format.ts';
import { stringifyJson } from '../model/json.ts';
import { formatUsage } from '../model/run/usage.ts';
import { VERIFY_PHASE } from '../model/steps/loop.ts';
import type { LoopStatus } from './loop-status.ts';
import { briefVerdict } from './loop-view.ts';

const MOST_OF_A_TEXT = 12_000;

const words = (text: string): string => text.replace(/\s+/g, ' ').replace(/[\\`*<[|]/g, '\\$&');
const block = (text: string): string => fenced(text, MOST_OF_A_TEXT);

/** A loop's progress in Markdown. What people and agents wrote is fenced, so that a preview loads nothing that they name. */
export function loopDocument(loop: LoopStatus): string {
  const { id, runId, status, round, goal, phases, verdicts, error } = loop;
  const rows = phases.map(({ name, agent, status }) => `| ${words(name)} | ${words(agent)} | ${status} |`);
  const parts = [
    `# Loop ${words(id)}: ${status}`,
    [`Round ${round}`, `run ${runId}`, formatUsage(loop)].filter(Boolean).join(' · '),
    'Baton writes this file as the loop moves, and never reads it. Edits change nothing.',
    '## Goal',
    block(goal),
    ...(error ? ['## Error', block(error)] : []),
    `## Phases in round ${round}`,
    ['| Phase | Agent | Status |', '| --- | --- | --- |', ...rows].join('\n'),
    ...verdicts.flatMap((each) => [
      `## Verdict of round ${each.round}: ${briefVerdict(each)}`,
      ...each.gaps.map(block),
    ]),
    ...phases.flatMap(({ id, name, answer }) =>
      answer === undefined || id === VERIFY_PHASE
        ? []
        : [`## Report: ${words(name)}`, block(typeof answer === 'string' ? answer : stringifyJson(answer, 2))],
    ),
  ];
  return `${parts.join('\n\n')}\n`;
}
