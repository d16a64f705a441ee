import { createInterface } from 'node:readline/promises';
import { Writable } from 'node:stream';
import type { RerunRequest, ResumeRequest } from '../../app/api.ts';
import type { ShownQuestion } from '../../app/runs/shown-questions.ts';
import { coerceInput } from '../../language/inputs.ts';
import { BatonError } from '../../model/errors.ts';
import { asText, type Json, type JsonObject } from '../../model/json.ts';
import { choices, type Choice, type QuestionPart } from '../../model/run/events.ts';
import type { OpenQuestion } from '../../model/run/fold-run.ts';
import { sinceAskedText } from '../../model/run/since-asked.ts';
import { MASK } from '../../model/templates/render.ts';
import { answerForm, wantsFeedback, type AnswerField } from '../../model/workflow/answer-schema.ts';
import { askerOf } from '../../views/labels.ts';
import { askedText, optionLines, partText } from '../output/question.ts';
import { indented, marked, plain, styled, printStatus } from '../output/text.ts';

type Prompt = (text: string, secret?: boolean) => Promise<string>;

const dim = (text: string): string => styled('dim', text, process.stderr);

/** Undefined where an optional field is left empty. */
async function askField({ name, input, secret }: AnswerField, prompt: Prompt): Promise<Json | undefined> {
  const kind = input.enum?.map(asText).join(' / ') ?? (input.type === 'boolean' ? 'yes / no' : input.type);
  const fallback =
    input.default === undefined ? input.optional && 'optional' : `default ${secret ? MASK : asText(input.default)}`;
  const hint = [kind ?? 'value', fallback, secret && 'hidden'].filter(Boolean).join(', ');
  if (input.description) printStatus(dim(indented(input.description, '  ')));
  for (;;) {
    const text = await prompt(`  ${plain(name)} ${dim(`(${plain(hint)})`)}: `, secret);
    if (text === '' && fallback) return input.default;
    try {
      if (text !== '') return coerceInput(name, input, text);
    } catch (error) {
      if (!(error instanceof BatonError)) throw error;
      printStatus(styled('red', indented(error.message, '  '), process.stderr));
    }
  }
}

async function askForData(fields: AnswerField[], prompt: Prompt): Promise<JsonObject> {
  const data: JsonObject = {};
  for (const field of fields) {
    const value = await askField(field, prompt);
    if (value !== undefined) data[field.name] = value;
  }
  return data;
}

type Pick = Choice | 'later';

/** "always" would share its first letter with "allow", and "continue" with "cancel". */
const WORDS: Partial<Record<Pick, string>> = { always: 'keep allowing', continue: 'go on', stop: 'stop unverified' };

async function choose(question: OpenQuestion, prompt: Prompt): Promise<Pick> {
  const allowed: readonly Pick[] = [...choices[question.kind], 'later'];
  const words = question.kind === 'bound' && question.of === 'repeat' ? { ...WORDS, stop: 'stop repeating' } : WORDS;
  const wordOf = (pick: Pick): string => words[pick] ?? pick;
  const menu = allowed
    .map(wordOf)
    .map((each) => styled(['bold', 'underline'], each[0]!, process.stderr) + each.slice(1))
    .join(' / ');
  for (;;) {
    const word = (await prompt(`  ${menu}? `)).trim().toLowerCase();
    if (/^y(es)?$/.test(word)) return allowed[0]!;
    const means = (each: Pick): boolean =>
      /^no?$/.test(word) ? each === 'reject' || each === 'deny' : each === word || wordOf(each).startsWith(word);
    const choice = word && allowed.find(means);
    if (choice) return choice;
    printStatus(dim('  Type one of these, or its first letter.'));
  }
}

/** Empty where nothing was typed. */
async function askPart(part: QuestionPart, prompt: Prompt): Promise<string | string[]> {
  const { options, multiple } = part;
  // Beside options that are numbers themselves, "2" would have two meanings.
  const numbered = options.length > 0 && !options.some((option) => /^\d+$/.test(option));
  const listed = optionLines(part).map((option, index) => `${numbered ? `${index + 1}.` : '-'} ${option}`);
  printStatus([indented(partText(part), '  '), ...listed.map((line) => indented(line))].join('\n'));
  const hint = numbered ? `${multiple ? 'Numbers, such as 1,2' : 'A number'}, or your own answer` : 'Your answer';
  const typed = (await prompt(`  ${dim(hint)}: `)).trim();
  const numbers = multiple ? [...new Set(typed.split(/[\s,]+/))] : [typed];
  const chosen = numbers.flatMap((number) => (numbered && /^\d+$/.test(number) && options[Number(number) - 1]) || []);
  return chosen.length < numbers.length ? typed : multiple ? chosen : chosen[0]!;
}

async function converse(question: OpenQuestion, prompt: Prompt): Promise<ResumeRequest | undefined> {
  if (question.kind === 'question') {
    const data: Json[] = [];
    while (data.length < question.parts.length) {
      const answer = await askPart(question.parts[data.length]!, prompt);
      const choice = answer ? 'answer' : await choose(question, prompt);
      if (choice !== 'answer') return choice === 'later' ? undefined : { step: question.key, choice };
      if (answer) data.push(answer);
    }
    return { step: question.key, choice: 'answer', data };
  }
  const choice = await choose(question, prompt);
  if (choice === 'later') return undefined;
  if (question.kind !== 'approval' || !question.schema) return { step: question.key, choice };
  // Feedback is asked of whoever rejects, and all else of whoever approves.
  const isFeedback = ({ name }: AnswerField): boolean => name === 'feedback' && wantsFeedback(question);
  const { fields, given } = answerForm(question.schema);
  const asked = fields.filter((field) => isFeedback(field) === (choice === 'reject'));
  if (choice === 'reject' && asked.length === 0) return { step: question.key, choice };
  return {
    step: question.key,
    choice,
    data: { ...(choice === 'approve' && given), ...(await askForData(asked, prompt)) },
  };
}

/** Undefined where the person leaves it for later, as Ctrl+C and Ctrl+D do too, or where `signal` aborts. */
export async function askOnTerminal(question: ShownQuestion, signal: AbortSignal): Promise<ResumeRequest | undefined> {
  printStatus(marked('suspended', plain(askerOf(question)), process.stderr));
  if (question.kind !== 'question') printStatus(indented(askedText(question), '  '));
  if (question.sinceAsked) printStatus(indented(sinceAskedText(question.sinceAsked), '  '));
  let hidden = false;
  const screen = new Writable({
    write(bytes: Buffer, _, done) {
      if (!hidden) process.stderr.write(bytes);
      done();
    },
  });
  const output = Object.assign(screen, { columns: process.stderr.columns });
  // With a history, the up arrow would show a hidden answer.
  const terminal = createInterface({ input: process.stdin, output, terminal: true, historySize: 0, signal });
  const prompt: Prompt = async (text, secret = false) => {
    const answer = terminal.question(text);
    hidden = secret;
    await answer;
    if (hidden) process.stderr.write('\n');
    hidden = false;
    return answer;
  };
  const left = new Promise<undefined>((resolve) => terminal.once('close', () => resolve(undefined)));
  const conversation = converse(question, prompt).catch(() => undefined);
  const request = await Promise.race([left, conversation]);
  terminal.close();
  if (!request) process.stderr.write('\n');
  return request;
}

/** Undefined after Ctrl+C and Ctrl+D. */
async function askLine(question: string): Promise<string | undefined> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const left = new Promise<undefined>((resolve) => terminal.once('close', () => resolve(undefined)));
  const answer = await Promise.race([left, terminal.question(question).catch(() => undefined)]);
  terminal.close();
  return answer?.trim().toLowerCase();
}

/** Anything but a yes is a no, as are Ctrl+C and Ctrl+D. */
export async function confirmOnTerminal(question: string): Promise<boolean> {
  return /^y(es)?$/.test((await askLine(`${question} ${dim('(yes / no)')} `)) ?? '');
}

/** Undefined where the person stops. Enter alone chooses nothing, since either way may repeat or skip a deploy. */
async function askOneOf<Word extends string>(question: string, ways: Word[]): Promise<Word | undefined> {
  const words = [...ways, 'stop'];
  for (;;) {
    const typed = await askLine(`${question} ${dim(`(${words.join(' / ')})`)} `);
    const choice = typed === undefined ? 'stop' : typed && words.find((word) => word.startsWith(typed));
    if (choice) return ways.find((way) => way === choice);
  }
}

export const askAboutDoubts = (): Promise<RerunRequest['inDoubt']> =>
  askOneOf('Run the steps in doubt again, or reuse them?', ['again', 'reuse']);

export const askAboutFiles = (): Promise<RerunRequest['files']> =>
  askOneOf('Restore the files in your folder to before the steps that run again, or keep them?', ['restore', 'keep']);
