import * as vscode from 'vscode';
import { BatonError } from '../../model/errors.ts';
import { choices, type Choice } from '../../model/run/events.ts';
import { labelOf, stepIdOf, stepKeyOf } from '../../model/run/keys.ts';
import { answerForm, rejectionFields } from '../../model/workflow/answer-schema.ts';
import { askerOf } from '../../views/labels.ts';
import { idOf, titleOfChoice, waitingIn, type Waiting } from '../inbox/questions.ts';
import { sendAnswer } from '../inbox/send-answer.ts';
import { offerUndo } from '../review/undo-run.ts';
import type { RunTarget, Services } from '../services.ts';
import { pickOnceRead } from '../ui/pick-one.ts';
import { plain } from '../ui/plain-text.ts';
import { formatTime } from '../ui/run-labels.ts';
import { isRow } from '../views/tree.ts';
import { workspaceOf } from './run-commands.ts';

/** What a quick pick or a row of a tree shows of a message. */
const LINE_LENGTH = 80;

const fitsALine = (message: string): boolean => message.length <= LINE_LENGTH && !message.trim().includes('\n');

function takes({ question }: Waiting, choice: Choice | undefined): boolean {
  return choices[question.kind].some((offered) => offered === choice);
}

async function waitingAt(services: Services, target: RunTarget): Promise<Waiting[]> {
  const workspace = workspaceOf(services, target);
  const run = await workspace.app.run(target.runId);
  const { step, asked } = target;
  return waitingIn([{ workspace, items: [run] }]).filter(({ question: { key } }) =>
    step === undefined
      ? (asked?.includes(key) ?? true)
      : [key, stepKeyOf(key), labelOf(key), stepIdOf(key)].includes(step),
  );
}

async function findQuestion(services: Services, target?: RunTarget, choice?: Choice): Promise<Waiting> {
  const all = target ? await waitingAt(services, target) : waitingIn(await services.activeRuns.all());
  const fitting = all.filter((one) => takes(one, choice));
  const waiting = fitting.length > 0 ? fitting : all;
  if (!waiting[0]) {
    const step = target?.step ?? target?.asked?.[0];
    const stands = target && (await workspaceOf(services, target).app.standingAnswer(target.runId, step));
    const none = target ? 'This no longer waits for an answer.' : 'No run waits for an answer.';
    throw new BatonError('no-question', stands ?? none);
  }
  if (target && waiting.length === 1) return waiting[0];
  const picks = waiting.map((one) => ({
    label: plain(`${one.run.workflowId} › ${askerOf(one.question)}`),
    description: formatTime(one.question.askedAt),
    detail: plain(one.question.message),
    one,
  }));
  const verb = choice && fitting[0] ? titleOfChoice(choice, fitting[0].question).toLowerCase() : 'answer';
  return (await pickOnceRead(picks, { placeHolder: `Which step do you want to ${verb}?` })).one;
}

async function pickChoice({ question }: Waiting): Promise<Choice> {
  const picks = choices[question.kind].map((choice) => ({ label: titleOfChoice(choice, question), choice }));
  return (await pickOnceRead(picks, { placeHolder: question.message })).choice;
}

/**
 * A choice that the question does not take is asked for, never guessed: approving must not run a step again.
 * An answer that has fields, or an approval that the palette or a row cut short, is left to the Inbox.
 */
export async function answerQuestion(
  services: Services,
  target?: RunTarget,
  wanted?: Choice,
  texts?: string[],
): Promise<void> {
  const waiting = await findQuestion(services, target, wanted);
  const { workspace, run, question } = waiting;
  // A pick clips its one line, so a request that no toast has shown whole is left to the Inbox.
  if (question.kind === 'permission' && !takes(waiting, wanted))
    return vscode.commands.executeCommand('baton.showInbox', idOf(waiting));
  const choice = takes(waiting, wanted) ? wanted : await pickChoice(waiting);
  const form =
    choice === 'approve' && question.kind === 'approval' && question.schema ? answerForm(question.schema) : undefined;
  const isUnread = (!target || isRow(target)) && choice === 'approve' && !fitsALine(question.message);
  const fields = choice === 'reject' ? rejectionFields(question) : form?.fields;
  if (isUnread || fields?.length || (choice === 'answer' && !texts))
    return vscode.commands.executeCommand('baton.showInbox', idOf(waiting));
  const data = texts ?? form?.given;
  await sendAnswer(workspace.app, run.runId, { step: question.key, choice, data });
  const goesOn = question.kind === 'approval' && question.goesOn;
  if (choice === 'reject' && !goesOn) offerUndo(services, { root: workspace.folder.uri.fsPath, runId: run.runId });
}
