import * as vscode from 'vscode';
import { coerceInput } from '../../language/inputs.ts';
import { messageOf } from '../../model/errors.ts';
import { asText, type Json, type JsonObject } from '../../model/json.ts';
import type { Input } from '../../model/workflow.ts';
import { pickOne } from '../pick-one.ts';
import { plain } from '../plain-text.ts';

export interface Field {
  name: string;
  input: Input;
  secret?: boolean;
}

const HINTS: Partial<Record<NonNullable<Input['type']>, string>> = {
  number: 'A number',
  integer: 'A whole number',
  array: 'A JSON list, such as ["a", "b"]',
  object: 'A JSON object, such as {"a": 1}',
};

function promptOf({ name, input }: Field): string {
  return plain(`${name}${input.optional ? ' (optional)' : ''}${input.description ? `: ${input.description}` : ''}`);
}

async function pickValue(title: string, field: Field, values: Json[]): Promise<Json | undefined> {
  const { default: preset, optional } = field.input;
  const isDefault = (value: Json): boolean => preset !== undefined && asText(value) === asText(preset);
  const picks: (vscode.QuickPickItem & { value?: Json })[] = values
    .toSorted((one, other) => Number(isDefault(other)) - Number(isDefault(one)))
    .map((value) => ({ label: plain(asText(value)), description: isDefault(value) ? 'default' : undefined, value }));
  if (optional) picks.push({ label: 'Leave out' });
  return (await pickOne(picks, { title, placeHolder: promptOf(field), ignoreFocusOut: true })).value;
}

async function typeValue(title: string, field: Field): Promise<Json | undefined> {
  const { name, input, secret } = field;
  // The box holds one line, so a default that comes back as it was shown is taken whole.
  const shown = input.default === undefined ? undefined : asText(input.default).replace(/[\r\n]+/g, ' ');
  function valueOf(text: string): Json | undefined {
    if (text === shown) return input.default;
    return text === '' && input.optional ? undefined : coerceInput(name, input, text);
  }
  const text = await vscode.window.showInputBox({
    title,
    prompt: promptOf(field),
    placeHolder: input.type && HINTS[input.type],
    value: shown,
    password: secret,
    ignoreFocusOut: true,
    validateInput(typed) {
      try {
        valueOf(typed);
        return undefined;
      } catch (error) {
        return plain(messageOf(error));
      }
    },
  });
  if (text === undefined) throw new vscode.CancellationError();
  return valueOf(text);
}

/** Asks for each field in turn, by its type. Escape cancels the command. */
export async function askValues(heading: string, fields: Field[]): Promise<JsonObject> {
  const entries: [string, Json][] = [];
  for (const [index, field] of fields.entries()) {
    const title = plain(fields.length > 1 ? `${heading} (${index + 1}/${fields.length})` : heading);
    const values = field.input.enum ?? (field.input.type === 'boolean' && [true, false]);
    const value = await (values ? pickValue(title, field, values) : typeValue(title, field));
    if (value !== undefined) entries.push([field.name, value]);
  }
  return Object.fromEntries(entries);
}
