import * as vscode from 'vscode';
import { count } from '../../model/format.ts';
import { asksAboutChanges, hasEnded } from '../../model/run/events.ts';
import type { StepView, TryView } from '../../model/run/fold-run.ts';
import { isOfWorktree, isWithin, mainKey, parentOf, stepKeyOf, type Key } from '../../model/run/keys.ts';
import type { RunSummary } from '../../model/run/summary.ts';
import { formatUsage } from '../../model/run/usage.ts';
import { hasSession } from '../../views/has-session.ts';
import {
  durationOf,
  failuresMark,
  givenAs,
  nameOf,
  serviceWords,
  statusOfStep,
  statusOfTry,
  statusWords,
  wayWords,
} from '../../views/labels.ts';
import { isLooping, loopPlanOf, roundsOf, roundWords } from '../../views/loop-view.ts';
import { inOneLine } from '../../views/permission-text.ts';
import { phasesOf, rankedStatusOf, statusOfAll, countCalls, type Phase } from '../../views/phases.ts';
import type { RunTree } from '../../views/run-tree.ts';
import { heldWords, holdSentence } from '../../views/waiting-words.ts';
import type { RunTarget } from '../services.ts';
import { formatTime, statusIcons } from '../ui/run-labels.ts';
import { repeatRows } from './repeat-rows.ts';
import { roundRow } from './round-rows.ts';
import { firstLine, statusRow } from './status-row.ts';
import { icon, type Row } from './tree.ts';

const { None, Collapsed } = vscode.TreeItemCollapsibleState;
const GROUP = 100;

interface Run {
  root: string;
  run: RunSummary;
  steps: RunTree;
  stranded: boolean;
}

function tryRow(target: RunTarget, step: StepView, attempt: TryView, index: number): Row {
  const { outcome, summary, startedAt, key } = attempt;
  const error = outcome && 'error' in outcome ? outcome.error.message : undefined;
  const row = statusRow(target, {
    label: `Try ${index + 1}`,
    status: statusOfTry(step, attempt),
    tags: [],
    brief: [durationOf(attempt), firstLine(error)],
    notes: [error, `Started ${formatTime(startedAt)}`, summary],
  });
  return { ...row, id: `${row.id} try ${key}` };
}

function stepRow(within: Run, step: StepView): Row {
  const { root, run, steps } = within;
  const { key, status, detail, tries } = step;
  const target = { root, runId: run.runId, step: key };
  const question = run.questions.find((open) => stepKeyOf(open.key) === key);
  const given = givenAs(detail);
  // A row that is closed must not say Running over a question.
  const holdsQuestion = status === 'running' && run.questions.some((open) => isWithin(open.key, key));
  const look = holdsQuestion ? 'suspended' : statusOfStep(step, steps);
  const time = ['completed', 'partial', 'failed'].includes(look) ? durationOf(step) : statusWords[look];
  const held = heldWords(step);
  const plan = loopPlanOf(step);
  const round = plan && roundsOf(step, steps).at(-1);
  const items = detail?.total !== undefined && count(detail.total, 'item');
  const why = step.error ?? step.reason ?? detail?.service?.error;
  const retried = tries.length > 1;
  const usage = formatUsage(steps.usageOf(key));
  const interrupted = within.stranded && status === 'running';
  const row = statusRow(target, {
    // A loop's or a repeat's step is shown under the row of its round.
    label: detail?.phase || steps.isRepeat(parentOf(key)?.key ?? '') ? step.id : nameOf(step, steps),
    status: look,
    tags: [
      'step',
      question?.kind,
      isLooping(step) && 'looping',
      run.reviewable && question && asksAboutChanges(question) && 'reviewable',
      hasSession(step) && 'session',
      run.checkpoints && 'recorded',
      run.checkpoints && (retried || (run.rerunOf !== undefined && !given)) && 'comparable',
      hasEnded(run.status) && !isOfWorktree(key) && 'ended',
      key === mainKey(step.id) && 'triable',
      given === 'pinned' ? given : status === 'completed' && !detail?.call && !isOfWorktree(key) && 'pinnable',
    ],
    brief: question
      ? [question.kind === 'permission' ? inOneLine(question.message) : firstLine(question.message)]
      : [
          failuresMark(step),
          step.tolerated && 'went on',
          given ?? held ?? serviceWords(detail?.service) ?? time,
          round && roundWords(round.number, plan),
          wayWords(step, steps),
          retried && `${tries.length} tries`,
          items,
          usage,
          firstLine(why),
        ],
    notes: [
      held && holdSentence(step.held!),
      plan?.goal,
      question?.message ?? why,
      given && `It did not run: its output was ${given}.`,
      !given && `Started ${formatTime(step.startedAt)}`,
      usage,
    ],
  });
  return {
    ...row,
    ...(given &&
      look === 'completed' && {
        iconPath: icon(given === 'pinned' ? given : 'history', statusIcons.completed.colour),
      }),
    ...(interrupted && { description: 'Cut off', iconPath: icon('debug-disconnect', statusIcons.suspended.colour) }),
    collapsibleState: retried || steps.hasChildren(key) ? Collapsed : None,
    final: hasEnded(run.status),
    children: () => [
      ...(retried ? tries.map((attempt, index) => tryRow(target, step, attempt, index)) : []),
      ...stepRows(within, key),
    ],
  };
}

function groupRow(within: Run, id: string, group: StepView[], areItems: boolean): Row {
  const status = statusOfAll(group);
  const look = statusIcons[status];
  const word = status === 'partial' ? 'with failures' : statusWords[status].toLowerCase();
  const ends = [group[0]!, group.at(-1)!];
  return {
    id,
    label: areItems
      ? `Items ${ends.map(({ key }) => parentOf(key)!.item).join('–')}`
      : ends.map((end) => nameOf(end)).join(' … '),
    description: `${group.filter((step) => rankedStatusOf(step) === status).length} ${word}`,
    iconPath: icon(look.icon, look.colour),
    collapsibleState: Collapsed,
    final: hasEnded(within.run.status),
    children: () => group.map((step) => stepRow(within, step)),
  };
}

/**
 * Long lists are grouped. Where the length is not known ahead, the first steps stay ungrouped, so that they never move.
 */
function listRows(within: Run, id: string, all: StepView[], parent?: Key): Row[] {
  const items = new Map(all.map((step) => [step, parentOf(step.key)?.item ?? 0]));
  all.sort((one, other) => items.get(one)! - items.get(other)!);
  const total = parent === undefined ? undefined : within.steps.at(parent)?.detail?.total;
  const loose = total !== undefined && total > GROUP ? 0 : GROUP;
  const rows = all.slice(0, loose).map((step) => stepRow(within, step));
  for (let start = loose; start < all.length; start += GROUP)
    rows.push(groupRow(within, `${id} from ${start}`, all.slice(start, start + GROUP), total !== undefined));
  return rows;
}

function phaseRow(within: Run, id: string, { title, steps }: Phase): Row {
  const look = statusIcons[statusOfAll(steps)];
  const usage = formatUsage(within.steps.usageOfAll(steps));
  return {
    id,
    label: title,
    description: [countCalls(steps).words, usage].filter(Boolean).join(' · '),
    iconPath: icon(look.icon, look.colour),
    collapsibleState: Collapsed,
    final: hasEnded(within.run.status),
    children: () => listRows(within, id, steps),
  };
}

export function stepRows(within: Run, parent?: Key): Row[] {
  const id = `${within.root} ${within.run.runId} ${parent ?? ''}`;
  const container = parent === undefined ? undefined : within.steps.at(parent);
  if (container && within.steps.isRepeat(container.key))
    return repeatRows(id, within.steps, container.key, (step) => stepRow(within, step));
  if (container && loopPlanOf(container))
    return roundsOf(container, within.steps).map((round) =>
      roundRow(id, round, formatUsage(within.steps.usageOfAll(round.steps)), () =>
        round.steps.map((step) => stepRow(within, step)),
      ),
    );
  return phasesOf(within.steps.children(parent)).flatMap((phase) =>
    phase.title ? phaseRow(within, `${id} phase ${phase.title}`, phase) : listRows(within, id, phase.steps, parent),
  );
}
