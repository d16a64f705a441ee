import { createInterface } from 'node:readline/promises';
import type { ResumeRequest } from '../app/api.ts';
import { coerceInput } from '../language/inputs.ts';
import { answerForm } from '../model/answer-schema.ts';
import { BatonError } from '../model/errors.ts';
import { choices, type Choice } from '../model/events.ts';
import type { OpenQuestion } from '../model/fold-run.ts';
import type { JsonObject } from '../model/json.ts';
import { labelOf } from '../model/keys.ts';
import { indented, marked, plain } from './text.ts';

type Prompt = (text: string) => Promise<string>;

async function askForData(schema: JsonObject, prompt: Prompt): Promise<JsonObject> {
  const { fields, given: data } = answerForm(schema);
  for (const { name, input } of fields)
    while (!Object.hasOwn(data, name)) {
      const text = await prompt(`  ${plain(name)} (${input.type ?? 'value'}${input.optional ? ', optional' : ''}): `);
      if (text === '' && input.optional) break;
      try {
        data[name] = coerceInput(name, input, text);
      } catch (error) {
        if (!(error instanceof BatonError)) throw error;
        process.stderr.write(`  ${error.message}\n`);
      }
    }
  return data;
}

async function converse(question: OpenQuestion, prompt: Prompt): Promise<ResumeRequest | undefined> {
  const allowed: readonly (Choice | 'later')[] = [...choices[question.kind], 'later'];
  let choice: (typeof allowed)[number] | undefined;
  while (!choice) {
    const word = (await prompt(`  ${allowed.join(' / ')}? `)).trim().toLowerCase();
    choice = /^y(es)?$/.test(word) ? allowed[0] : allowed.find((each) => word !== '' && each.startsWith(word));
  }
  if (choice === 'later') return undefined;
  const schema = question.kind === 'approval' && choice === 'approve' ? question.schema : undefined;
  return { step: question.key, choice, data: schema && (await askForData(schema, prompt)) };
}

/** Undefined where the person leaves it for later, as Ctrl+C and Ctrl+D do too, or where `signal` aborts. */
export async function askOnTerminal(question: OpenQuestion, signal: AbortSignal): Promise<ResumeRequest | undefined> {
  process.stderr.write(
    `${marked('suspended', plain(labelOf(question.key)), process.stderr)}\n${indented(question.message, '  ')}\n`,
  );
  const terminal = createInterface({ input: process.stdin, output: process.stderr, signal });
  const left = new Promise<undefined>((resolve) => terminal.once('close', () => resolve(undefined)));
  const conversation = converse(question, (text) => terminal.question(text)).catch(() => undefined);
  const request = await Promise.race([left, conversation]);
  terminal.close();
  if (!request) process.stderr.write('\n');
  return request;
}
