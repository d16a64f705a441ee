import { isDeepStrictEqual } from 'node:util';
import type { RerunPlan } from '../../app/api.ts';
import { asText, isObject, member, stringifyJson, type Json } from '../../model/json.ts';
import { describeChanges, someOf } from '../../model/run/doubts.ts';
import { mainKey } from '../../model/run/keys.ts';
import { shortId, type Artifacts, type RunAbout, type RunReport, type RunSummary } from '../../model/run/summary.ts';
import { formatUsage, usageIn } from '../../model/run/usage.ts';
import { quoted } from '../../system/shell-word.ts';
import { whyLeft } from '../../views/checkpoints.ts';
import { briefInputs, describeHead } from '../../views/run-inputs.ts';
import {
  failuresMark,
  marksOf,
  givenAs,
  serviceWords,
  statusOfRun,
  statusOfStep,
  wayWords,
} from '../../views/labels.ts';
import type { RunTree } from '../../views/run-tree.ts';
import { heldWords, inSentence, waitWords } from '../../views/waiting-words.ts';
import { callsText } from './calls.ts';
import { questionText } from './question.ts';
import { inputsLine } from '../../views/inputs-line.ts';
import { indented, marked, plain, styled, table } from './text.ts';
import { wentOnPastText } from './went-on-past.ts';

const MOST_NAMED = 20;
const headings = { reused: 'Reused:', inDoubt: 'In doubt:', pinned: 'Pinned:', skipped: 'Skipped:', runs: 'To run:' };

export function planText({ workflowId, inputs, steps, doubts, putBack = [] }: RerunPlan, old: RunSummary): string {
  const rows = Object.entries(headings).flatMap(([fate, heading]) => {
    const names = steps
      .filter((step) => (step.inDoubt ? 'inDoubt' : step.fate) === fate)
      .map(({ id, reused }) => plain(id) + (fate === 'runs' && reused > 0 ? ` (${reused} reused inside)` : ''));
    const more = names.length > MOST_NAMED ? ` and ${names.length - MOST_NAMED} more` : '';
    if (names.length === 0)
      return fate === 'runs' && !doubts ? [[`  ${heading}`, 'nothing; name a step with --from']] : [];
    return [[`  ${heading}`, names.slice(0, MOST_NAMED).join(', ') + more]];
  });
  if (inputsLine(inputs)) rows.unshift(['  Inputs:', plain(inputsLine(inputs))]);
  for (const [index, phrase] of describeChanges(doubts?.changes ?? []).entries())
    rows.push([index === 0 ? '  Changed:' : '', plain(phrase)]);
  for (const { worktree, files, left, notes } of putBack) {
    const where = worktree ? 'in the worktree' : 'in your folder';
    if (files.length > 0)
      rows.push([
        '  Put back:',
        plain(
          `${someOf(
            files.map(({ path }) => path),
            MOST_NAMED,
          )}, ${where}`,
        ),
      ]);
    for (const line of [...left.map((file) => `${file.path} is left: ${whyLeft(file)}.`), ...notes])
      rows.push(['  Note:', plain(line)]);
  }
  const note = old.pinned ? '\nThat run had pinned data, which is never reused.' : '';
  return `Rerun of ${plain(workflowId)}, from run ${shortId(old.runId)}\n${table(rows)}${note}`;
}

const MOST_STEPS_LISTED = 60;
const WIDEST_INPUT = 200;

export function strandedText(runId: string): string {
  return `\n\nIt has lost its process. Go on with: baton resume ${shortId(runId)}`;
}

export function artifactsText({ dir = '', files }: Artifacts): string {
  const names = files.slice(0, MOST_NAMED).map(({ path }) => `\n  ${plain(path)}`);
  const more = files.length > MOST_NAMED ? '\n  and more' : '';
  return files.length > 0 ? `\n\nArtifacts, in ${plain(dir)}:${names.join('')}${more}` : '';
}

function placeText({ worktree, endedAt, kept }: RunReport): string {
  if (!worktree || worktree.removed) return '';
  const isThere = endedAt === undefined || kept?.includes(worktree.branch);
  return `  On the branch ${plain(worktree.branch)}, ${isThere ? `in ${plain(worktree.dir)}` : 'whose worktree is gone'}`;
}

function servicesText({ runId, services = {} }: RunReport): string[] {
  return Object.entries(services).flatMap(([label, service]) => {
    const words = serviceWords(service);
    if (!words) return [];
    const hint = styled('dim', `baton logs ${shortId(runId)} ${quoted(plain(label))}`);
    return [`  Service ${plain(label)}: ${plain(words)}  ${hint}`, indented(service.error ?? '', '    ').trimEnd()];
  });
}

/** The ways on from an ended run that has left worktrees. */
export function keptText({ runId, kept }: RunReport): string {
  if (!kept) return '';
  const ways = Object.entries({ Review: 'diff', Merge: 'land', Discard: 'discard' });
  const where = kept.length === 1 ? `the branch ${plain(kept[0]!)}` : `${kept.length} branches`;
  return `\n\nThe work is kept on ${where}.\n${table(ways.map(([way, verb]) => [`  ${way}:`, `baton ${verb} ${shortId(runId)}`]))}`;
}

export const marksText = (run: RunAbout): string[] => marksOf(run, 'full').map(plain);

function stateText(report: RunReport): string {
  if (report.stranded) return 'is stranded';
  if (report.status === 'suspended') return 'is waiting';
  const waits = waitWords(report);
  if (waits) return `is ${inSentence(waits)}`;
  return statusOfRun(report) === 'unverified' ? 'was stopped' : report.status;
}

/** A status in a table, where the count of failures stands with it. */
export function statusText(of: { status: string; failures?: number }, word: string): string {
  return [word === 'partial' ? of.status : word, failuresMark(of)].filter(Boolean).join(', ');
}

function startText({ title, head, inputs }: RunReport): string {
  const { pairs, more } = briefInputs(inputs, WIDEST_INPUT);
  const isCut = more > 0 || pairs.some(([, value]) => value.endsWith('…'));
  return table([
    ...(title ? [['  Title:', plain(title)]] : []),
    ...(head ? [['  Started on:', plain(describeHead(head))]] : []),
    ...pairs.map(([name, value], index) => [index === 0 ? '  Inputs:' : '', plain(`${name} = ${value}`)]),
    ...(isCut ? [['', styled('dim', '--json gives them whole')]] : []),
  ]);
}

export function reportText(
  report: RunReport,
  { listSteps, listInputs, tree }: { listSteps: boolean; listInputs?: boolean; tree?: RunTree },
): string {
  const { runId, workflowId, steps, questions, error, source, cause } = report;
  // The count is part of the outcome, so it is not dimmed as the other marks are.
  const outcome = [stateText(report), failuresMark(report, 'full')].filter(Boolean).join(', and ');
  const notes = [`run ${runId}`, ...marksText({ ...report, failures: undefined }), formatUsage(report)];
  const all = listSteps ? Object.entries(steps) : [];
  const listed =
    all.length > MOST_STEPS_LISTED
      ? all.filter(([, step]) => !['completed', 'pending'].includes(statusOfStep(step)))
      : all;
  return [
    marked(
      report.stranded ? 'stranded' : statusOfRun(report),
      `${plain(workflowId)} ${outcome}  ${styled('dim', notes.filter(Boolean).join(' · '))}`,
    ),
    cause ? styled('dim', `  ${source}: ${plain(cause)}`) : '',
    listInputs && startText(report),
    placeText(report),
    table(
      listed.map(([id, step]) => {
        const shown = statusOfStep(step);
        const view = tree?.at(mainKey(id));
        const note = givenAs(step) ?? (step.reason || formatUsage(usageIn(step.output)));
        return [
          `  ${marked(shown, plain(id))}`,
          inSentence(heldWords(step) ?? statusText(step, shown)),
          plain([view && wayWords(view, tree!), note].filter(Boolean).join(' · ')),
        ];
      }),
    ),
    listed.length < all.length ? `  and ${all.length - listed.length} more steps; --json lists them all` : '',
    tree && callsText(tree),
    tree && wentOnPastText(tree),
    ...servicesText(report),
    error && error !== 'Cancelled.' ? indented(error, '  ') : '',
    ...questions.map((question) => questionText(runId, question)),
    resultText(report),
  ]
    .filter(Boolean)
    .join('\n');
}

function printed(value: Json): string {
  return value === null ? '' : plain(typeof value === 'string' ? value : stringifyJson(value, 2));
}

/** Whether a script or a tool gave this value, in one of these steps or in a workflow that they ran. */
function isReturned(value: Json, outputs: Json[]): boolean {
  return outputs.some((output) => {
    const inner = member(output, 'steps');
    if (isObject(inner)) return isReturned(value, Object.values(inner));
    return isDeepStrictEqual(member(output, 'result'), value);
  });
}

/** The main part of a result, such as `stdout`. What was returned is shown whole, even where it looks like outputs. */
function resultText({ result, steps }: RunReport): string {
  const outputs = Object.values(steps).map(({ output }) => output);
  if (isReturned(result, outputs)) return printed(result);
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
