import { formatUsage } from '../../model/run/usage.ts';
import type { ShownStatus } from '../../views/labels.ts';
import { isUnfinished, type LoopStatus, type Verdict } from '../../views/loop-status.ts';
import { briefVerdict, isAccepted } from '../../views/loop-view.ts';
import { inSentence } from '../../views/waiting-words.ts';
import { indented, marked, plain, styled, table } from './text.ts';

const LOOKS: Record<LoopStatus['status'], ShownStatus> = {
  running: 'running',
  waiting: 'suspended',
  verified: 'completed',
  unverified: 'unverified',
  failed: 'failed',
  cancelled: 'cancelled',
};

export const loopMarked = ({ status }: LoopStatus, text: string): string => marked(LOOKS[status], text);

/** What follows a gap's first line is a command's output, which its step has shown. */
const gapLines = (gaps: readonly string[]): string[] => gaps.map((gap) => `  - ${plain(gap).split('\n', 1)[0]}`);

export function verdictText(verdict: Verdict, stream?: NodeJS.WriteStream): string {
  const colour = isAccepted(verdict) ? 'green' : 'yellow';
  const head = styled(colour, `Verdict of round ${verdict.round}: ${briefVerdict(verdict)}`, stream);
  return [head, ...gapLines(verdict.gaps)].join('\n');
}

/** `waits` says why the loop's run stands still, if it does. */
export function loopText(loop: LoopStatus, waits?: string): string {
  const { id, runId, status, round, goal, phases, verdicts, error } = loop;
  const notes = [`round ${round}`, `run ${runId}`, formatUsage(loop)].filter(Boolean).join(' · ');
  return [
    `${loopMarked(loop, `${plain(id)} ${waits && isUnfinished(loop) ? inSentence(waits) : status}`)}  ${styled('dim', notes)}\n${indented(goal, '  ')}`,
    table(phases.map((each) => [`  ${marked(each.status, plain(each.id))}`, styled('dim', plain(each.agent))])),
    verdicts.map((verdict) => verdictText(verdict)).join('\n'),
    error && status === 'failed' ? indented(error, '  ') : '',
  ]
    .filter(Boolean)
    .join('\n\n');
}
