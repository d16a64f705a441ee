import type { OpenQuestion } from '../model/fold-run.ts';
import { asText, member, type Json } from '../model/json.ts';
import { isAside, labelOf } from '../model/keys.ts';
import { isUnverified } from '../model/loop-step.ts';
import type { RunAbout, RunReport } from '../model/run.ts';
import { formatUsage, usageIn } from '../model/usage.ts';
import { indented, marked, plain, styled, table } from './text.ts';

const MOST_STEPS_LISTED = 60;

export function shortId(runId: string): string {
  return runId.slice(0, 8);
}

export function strandedText(runId: string): string {
  return `\n\nIt has lost its process. Go on with: baton resume ${shortId(runId)}`;
}

/** How a run differs from one that did all its work itself. */
export function marksOf({ rerunOf, tried, pinned, unverified, cluster, startedOn }: RunAbout): string[] {
  const marks = [
    unverified && 'unverified',
    rerunOf && `rerun of ${shortId(rerunOf)}`,
    tried && `trial of ${plain(tried)}`,
    pinned && 'pinned data',
    cluster && `on Temporal${startedOn ? `, from ${plain(startedOn)}` : ''}`,
  ];
  return marks.filter((mark) => typeof mark === 'string');
}

/** Why a step has outputs though it did not run. */
export function givenAs(marks: { reused?: Json; pinned?: Json } = {}): string | undefined {
  return (['pinned', 'reused'] as const).find((why) => marks[why]);
}

function quoted(word: string): string {
  return /^[\w./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

function howToAnswer(runId: string, question: OpenQuestion, oneOfMany: boolean): string {
  // An agent asks one thing after another, and a line that is run late must not answer the next.
  const step = isAside(question.key) ? question.key : oneOfMany && labelOf(question.key);
  const resume = `baton resume ${shortId(runId)}${step ? ` --step ${quoted(step)}` : ''}`;
  if (question.kind === 'permission')
    return table([
      ['Allow:', resume],
      ['Keep allowing:', `${resume} --always`],
      ['Deny:', `${resume} --reject`],
    ]);
  if (question.kind === 'question')
    return table([
      ['Answer:', resume + question.parts.map(({ options }) => ` --answer ${quoted(options[0] ?? '…')}`).join('')],
      ['Decline:', `${resume} --reject`],
    ]);
  if (question.kind === 'bound')
    return table([
      ['Go on:', resume],
      ['Stop, unverified:', `baton loop stop ${shortId(runId)}`],
      ['Cancel the run:', `${resume} --reject`],
    ]);
  if (question.kind === 'interrupted')
    return table([
      ['Run it again:', resume],
      ['Skip it:', `${resume} --skip`],
      ['Cancel the run:', `${resume} --reject`],
    ]);
  const fields = Object.entries(member(question.schema, 'properties') ?? {}) as [string, Json][];
  const shape = fields.map(([name, field]) => `"${name}": <${asText(member(field, 'type') ?? 'value')}>`).join(', ');
  return table([
    ['Approve:', shape ? `${resume} ${quoted(`{${shape}}`)}` : resume],
    ['Reject:', `${resume} --reject`],
  ]);
}

export function questionText(runId: string, question: OpenQuestion, oneOfMany: boolean): string {
  const asked =
    question.kind === 'question'
      ? question.parts.flatMap(({ text, options }) => [text, ...options.map((option) => `  - ${option}`)]).join('\n')
      : question.message;
  const how = howToAnswer(runId, question, oneOfMany);
  return `\n${plain(labelOf(question.key))} asks:\n${indented(asked, '  ')}\n\n${indented(how, '  ')}`;
}

function printed(value: Json): string {
  return value === null ? '' : plain(typeof value === 'string' ? value : JSON.stringify(value, null, 2));
}

/** The part of a result that a person came for. */
function resultText({ result, steps }: RunReport): string {
  // All of a script's result is its author's choice.
  if (Object.keys(steps).join() === 'script' && member(steps.script!.output, 'result') !== undefined)
    return printed(result);
  const [verified, rounds, gaps] = ['verified', 'rounds', 'gaps'].map((name) => member(result, name));
  if (typeof verified === 'boolean' && Array.isArray(gaps)) {
    const open = gaps.map((gap) => `\n  - ${asText(gap).split('\n', 1)[0]}`).join('');
    return plain(`${verified ? 'Verified' : 'Not verified: a person stopped it'} in round ${asText(rounds!)}.${open}`);
  }
  const main = ['stdout', 'response', 'content', 'text']
    .map((name) => member(result, name))
    .find((value) => value !== undefined);
  const shown = main ?? result;
  const routine = ['success', 'completed', 'resumed', 'skipped'].some((name) => member(shown, name) === true);
  return routine ? '' : printed(shown);
}

export function reportText(report: RunReport, { listSteps, calls }: { listSteps: boolean; calls?: string }): string {
  const { runId, workflowId, status, steps, questions, error, source, cause } = report;
  const stopped = report.unverified && status === 'completed';
  const all = listSteps ? Object.entries(steps) : [];
  const listed =
    all.length > MOST_STEPS_LISTED ? all.filter(([, step]) => !['completed', 'pending'].includes(step.status)) : all;
  return [
    marked(
      stopped ? 'cancelled' : status,
      `${plain(workflowId)} ${status === 'suspended' ? 'is waiting' : stopped ? 'was stopped' : status}  ${styled('dim', [`run ${runId}`, ...marksOf(report), formatUsage(report)].filter(Boolean).join(' · '))}`,
    ),
    cause ? styled('dim', `  ${source}: ${plain(cause)}`) : '',
    table(
      listed.map(([id, step]) => [
        `  ${marked(isUnverified(step) ? 'cancelled' : step.status, plain(id))}`,
        isUnverified(step) ? 'unverified' : step.status,
        givenAs(step) ?? formatUsage(usageIn(step.output)),
      ]),
    ),
    listed.length < all.length ? `  and ${all.length - listed.length} more steps; --json lists them all` : '',
    calls,
    error && error !== 'Cancelled.' ? indented(error, '  ') : '',
    ...questions.map((question) => questionText(runId, question, questions.length > 1)),
    resultText(report),
  ]
    .filter(Boolean)
    .join('\n');
}
