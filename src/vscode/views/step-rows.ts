import * as vscode from 'vscode';
import { count } from '../../model/format.ts';
import { member } from '../../model/json.ts';
import { asksAboutChanges, hasEnded } from '../../model/run/events.ts';
import type { StepView, TryView } from '../../model/run/fold-run.ts';
import { mainKey, parentOf, stepKeyOf, type Key } from '../../model/run/keys.ts';
import type { RunSummary } from '../../model/run/summary.ts';
import { formatUsage, NO_USAGE, plus } from '../../model/run/usage.ts';
import { isUnverified } from '../../model/steps/loop.ts';
import { hasSession } from '../../views/has-session.ts';
import { isLooping, planIn, roundsOf, roundWords, workOf } from '../../views/loop-view.ts';
import { callLabelOf, phasesOf, statusOfAll, tallyOf, type Phase } from '../../views/phases.ts';
import type { RunTarget } from '../services.ts';
import { formatTime, statusLooks } from '../ui/run-labels.ts';
import { roundRow } from './round-rows.ts';
import type { RunSteps } from './run-steps.ts';
import { firstLine, statusRow, took } from './status-row.ts';
import { icon, type Row } from './tree.ts';

const { None, Collapsed } = vscode.TreeItemCollapsibleState;
const GROUP = 100;

interface Run {
  root: string;
  run: RunSummary;
  steps: RunSteps;
  stranded: boolean;
}

function nameOf(step: StepView): string {
  const item = parentOf(step.key)?.item;
  return callLabelOf(step) ?? (item === undefined ? step.id : `[${item}] ${step.id}`);
}

function tryRow(target: RunTarget, step: StepView, attempt: TryView, index: number): Row {
  const { outcome, summary, startedAt, key } = attempt;
  const error = outcome && 'error' in outcome ? outcome.error.message : undefined;
  const status = index < step.tries.length - 1 || error !== undefined ? 'failed' : step.status;
  const row = statusRow(target, {
    label: `Try ${index + 1}`,
    status,
    tags: [],
    brief: [took(attempt), firstLine(error)],
    notes: [error, `Started ${formatTime(startedAt)}`, summary],
  });
  return { ...row, id: `${row.id} try ${key}` };
}

/** A loop's check completes whatever its command exits with. */
function failedCheck(steps: RunSteps, step: StepView): boolean {
  const work = workOf(step);
  if (work?.part !== 'check') return false;
  return member(steps.at(parentOf(step.key)!.key)?.detail?.[`round${work.round}`], 'checkPassed') === false;
}

function stepRow(within: Run, step: StepView): Row {
  const { root, run, steps } = within;
  const { key, status, detail, tries } = step;
  const target = { root, runId: run.runId, step: key };
  const question = run.questions.find((open) => stepKeyOf(open.key) === key);
  const given = detail?.pinned ? 'pinned' : detail?.reused ? 'reused' : undefined;
  const look = isUnverified(step) ? 'unverified' : failedCheck(steps, step) ? 'failed' : status;
  const time = look === 'completed' || look === 'failed' ? took(step) : statusLooks[look].word;
  const plan = planIn(step);
  const round = plan && roundsOf(step, steps.inside(key)).at(-1);
  const items = typeof detail?.total === 'number' && count(detail.total, 'item');
  const retried = tries.length > 1;
  const usage = formatUsage(steps.usageOf(step));
  const cutOff = within.stranded && status === 'running';
  const row = statusRow(target, {
    label: nameOf(step),
    status: look,
    tags: [
      'step',
      question?.kind,
      isLooping(step) && 'looping',
      run.reviewable && question && asksAboutChanges(question) && 'reviewable',
      hasSession(step) && 'session',
      hasEnded(run.status) && 'ended',
      key === mainKey(step.id) && 'triable',
      given === 'pinned' ? given : status === 'completed' && !detail?.call && 'pinnable',
    ],
    brief: question
      ? [firstLine(question.message)]
      : [
          given ?? time,
          round && roundWords(round.number, plan),
          retried && `${tries.length} tries`,
          items,
          usage,
          firstLine(step.error),
        ],
    notes: [
      plan?.goal,
      question?.message ?? step.error,
      given && `It did not run: its output was ${given}.`,
      !given && `Started ${formatTime(step.startedAt)}`,
      usage,
    ],
  });
  return {
    ...row,
    ...(given &&
      look === 'completed' && {
        iconPath: icon(given === 'pinned' ? given : 'history', statusLooks.completed.colour),
      }),
    ...(cutOff && { description: 'Cut off', iconPath: icon('debug-disconnect', statusLooks.suspended.colour) }),
    collapsibleState: retried || steps.hasInside(key) ? Collapsed : None,
    final: hasEnded(run.status),
    children: () => [
      ...(retried ? tries.map((attempt, index) => tryRow(target, step, attempt, index)) : []),
      ...stepRows(within, key),
    ],
  };
}

function groupRow(within: Run, id: string, group: StepView[]): Row {
  const status = statusOfAll(group);
  const look = statusLooks[status];
  const ends = [group[0]!, group.at(-1)!];
  const items = ends.map(({ key }) => parentOf(key)?.item);
  return {
    id,
    label: items.includes(undefined) ? ends.map(nameOf).join(' … ') : `Items ${items.join('–')}`,
    description: `${group.filter((step) => step.status === status).length} ${look.word.toLowerCase()}`,
    iconPath: icon(look.icon, look.colour),
    collapsibleState: Collapsed,
    final: hasEnded(within.run.status),
    children: () => group.map((step) => stepRow(within, step)),
  };
}

/** Long lists are grouped. Where the length is not known ahead, the first steps stay loose, so that they never move. */
function listRows(within: Run, id: string, all: StepView[], parent?: Key): Row[] {
  const items = new Map(all.map((step) => [step, parentOf(step.key)?.item ?? 0]));
  all.sort((one, other) => items.get(one)! - items.get(other)!);
  const total = parent === undefined ? undefined : within.steps.at(parent)?.detail?.total;
  const loose = typeof total === 'number' && total > GROUP ? 0 : GROUP;
  const rows = all.slice(0, loose).map((step) => stepRow(within, step));
  for (let start = loose; start < all.length; start += GROUP)
    rows.push(groupRow(within, `${id} from ${start}`, all.slice(start, start + GROUP)));
  return rows;
}

const usageOfAll = ({ steps }: Run, all: StepView[]): string =>
  formatUsage(all.reduce((sum, step) => plus(sum, steps.usageOf(step)), NO_USAGE));

function phaseRow(within: Run, id: string, { title, steps }: Phase): Row {
  const look = statusLooks[statusOfAll(steps)];
  const usage = usageOfAll(within, steps);
  return {
    id,
    label: title,
    description: [tallyOf(steps).words, usage].filter(Boolean).join(' · '),
    iconPath: icon(look.icon, look.colour),
    collapsibleState: Collapsed,
    final: hasEnded(within.run.status),
    children: () => listRows(within, id, steps),
  };
}

export function stepRows(within: Run, parent?: Key): Row[] {
  const id = `${within.root} ${within.run.runId} ${parent ?? ''}`;
  const holder = parent === undefined ? undefined : within.steps.at(parent);
  if (holder && planIn(holder))
    return roundsOf(holder, within.steps.inside(parent)).map((round) =>
      roundRow(id, round, usageOfAll(within, round.steps), () => round.steps.map((step) => stepRow(within, step))),
    );
  return phasesOf(within.steps.inside(parent)).flatMap((phase) =>
    phase.title ? phaseRow(within, `${id} phase ${phase.title}`, phase) : listRows(within, id, phase.steps, parent),
  );
}
