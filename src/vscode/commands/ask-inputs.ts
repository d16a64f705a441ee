import type { WorkflowEntry } from '../../app/api.ts';
import { coerceInput } from '../../language/inputs.ts';
import { messageOf } from '../../model/errors.ts';
import { member, type Json, type JsonObject } from '../../model/json.ts';
import type { Input } from '../../model/workflow.ts';
import type { InputsForm } from '../canvas/protocol.ts';
import { takeInput, type Subject } from '../editor-inputs.ts';
import type { Services } from '../services.ts';
import type { Workspace } from '../workspaces.ts';

const memoryKey = ({ folder }: Workspace, { file }: WorkflowEntry): string => `inputs\n${folder.uri.fsPath}\n${file}`;

/** A value that is the default is not kept, so that a new default shows. */
export async function rememberInputs(
  { state }: Services,
  workspace: Workspace,
  entry: WorkflowEntry,
  values: JsonObject,
): Promise<void> {
  const kept = Object.entries(entry.inputs).flatMap(([name, input]) => {
    const value = member(values, name);
    const isDefault = JSON.stringify(value) === JSON.stringify(input.default);
    return value === undefined || isDefault || input.from || entry.secrets.includes(name)
      ? []
      : [[name, value] as const];
  });
  await state.update(memoryKey(workspace, entry), kept.length > 0 ? Object.fromEntries(kept) : undefined);
}

/** The input may have changed since the value was given. */
function ifStillFits(name: string, input: Input, value: Json | undefined): Json | undefined {
  try {
    return value === undefined ? undefined : coerceInput(name, input, value, false);
  } catch {
    return undefined;
  }
}

/** Each input, with what the editor has for it or else what it was last given. */
export function inputFields(
  { state }: Services,
  workspace: Workspace,
  entry: WorkflowEntry,
  subject: Subject,
): Promise<InputsForm['fields']> {
  const last = state.get<JsonObject>(memoryKey(workspace, entry));
  const fields = Object.entries(entry.inputs).map(async ([name, input]) => {
    const field = { name, input, secret: entry.secrets.includes(name) };
    if (!input.from) return field.secret ? field : { ...field, value: ifStillFits(name, input, member(last, name)) };
    return takeInput(input.from, workspace, subject).then(
      (value) => ({ ...field, value }),
      (error: unknown) => ({ ...field, note: messageOf(error) }),
    );
  });
  return Promise.all(fields);
}
