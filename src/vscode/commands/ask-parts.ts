import type * as vscode from 'vscode';
import type { Aside } from '../../model/events.ts';
import { pickOne } from '../pick-one.ts';
import { plain } from '../plain-text.ts';
import { askValues } from './ask-values.ts';

type Part = Extract<Aside, { kind: 'question' }>['parts'][number];

async function askPart(title: string, { text, options }: Part): Promise<string> {
  const picks: (vscode.QuickPickItem & { option?: string })[] = [
    ...options.map((option) => ({ label: plain(option), option })),
    { label: '$(edit) Another answer…', alwaysShow: true },
  ];
  const picked =
    options.length > 0
      ? await pickOne(picks, { title: plain(title), placeHolder: plain(text), ignoreFocusOut: true })
      : undefined;
  return picked?.option ?? ((await askValues(title, [{ name: text, input: { type: 'string' } }]))[text] as string);
}

/** Asks each part of an agent's question: one of its options, or any text. Escape cancels the command. */
export async function askParts(heading: string, parts: Part[]): Promise<string[]> {
  const answers: string[] = [];
  for (const part of parts)
    answers.push(
      await askPart(parts.length > 1 ? `${heading} (${answers.length + 1}/${parts.length})` : heading, part),
    );
  return answers;
}
