import type * as vscode from 'vscode';
import type { WorkflowEntry } from '../../app/api.ts';
import { coerceInput } from '../../language/inputs.ts';
import { messageOf } from '../../model/errors.ts';
import { isObject, member, type Json, type JsonObject } from '../../model/json.ts';
import { MASK } from '../../model/templates/render.ts';
import type { Input } from '../../model/workflow/workflow.ts';
import type { Asker, InputsForm, RunPlace } from '../canvas/protocol.ts';
import type { Workspace } from '../engine/workspaces.ts';
import type { Services } from '../services.ts';
import { takeInput, type Subject } from './editor-inputs.ts';
import { saveFirst } from './ready-workflow.ts';
import { isFileTriggerField, withChangedFile } from './trigger-inputs.ts';

const memoryKey = ({ folder }: Workspace, { id, file }: WorkflowEntry): string =>
  `inputs\n${folder.uri.fsPath}\n${file || id}`;

/** Neither what the run masks is remembered, nor a value equal to the default, so that a changed default takes effect. */
export async function rememberInputs(
  { state }: Services,
  workspace: Workspace,
  entry: WorkflowEntry,
  values: JsonObject,
  runId: string,
): Promise<void> {
  const shown = Object.keys(values).length > 0 ? (await workspace.app.run(runId)).inputs : {};
  const kept = Object.entries(entry.inputs).flatMap(([name, input]) => {
    const value = member(values, name);
    const isDefault = JSON.stringify(value) === JSON.stringify(input.default);
    const isSecret = JSON.stringify(member(shown, name) ?? shown).includes(MASK);
    return value === undefined || isDefault || input.from || isSecret ? [] : [[name, value] as const];
  });
  await state.update(memoryKey(workspace, entry), kept.length > 0 ? Object.fromEntries(kept) : undefined);
}

/** The input may have changed since the value was given. */
function ifStillValid(name: string, input: Input, value: Json | undefined): Json | undefined {
  try {
    return value === undefined ? undefined : coerceInput(name, input, value, false);
  } catch {
    return undefined;
  }
}

/** Each input, with what the editor has for it or else what it was last given. */
function inputFields(
  { state }: Services,
  workspace: Workspace,
  entry: WorkflowEntry,
  subject: Subject,
): Promise<InputsForm['fields']> {
  const last = state.get<JsonObject>(memoryKey(workspace, entry));
  const fields = Object.entries(entry.inputs).map(async ([name, input]) => {
    const field = { name, input, secret: entry.secrets.includes(name) };
    if (!input.from) return field.secret ? field : { ...field, value: ifStillValid(name, input, member(last, name)) };
    return takeInput(input.from, workspace, subject).then(
      (value) => ({ ...field, value }),
      (error: unknown) => ({ ...field, note: messageOf(error) }),
    );
  });
  return Promise.all(fields);
}

/** The second argument of a command that takes inputs. `on` is the file that the run is about. */
export function inputOptions(options: unknown): { inputs?: JsonObject; on?: vscode.Uri } & RunPlace {
  // A menu passes a second argument of its own.
  return isObject(options) ? options : {};
}

interface Asking extends Omit<Asker, 'root'> {
  title: string;
  on?: vscode.Uri;
}

/** Gives the inputs where the editor has them all. Otherwise it opens the form, which calls the command again. */
export async function askInputs(
  services: Services,
  workspace: Workspace,
  uri: vscode.Uri,
  entry: WorkflowEntry,
  { title, on, ...asker }: Asking,
): Promise<JsonObject | undefined> {
  const editor = services.editors
    .recent()
    .find(({ document }) => (on ? document.uri.toString() === on.toString() : document.uri.fsPath !== uri.fsPath));
  const subject = { editor, uri: on ?? editor?.document.uri };
  // Steps read the file from the disk.
  if (subject.uri?.scheme === 'file' && Object.values(entry.inputs).some(({ from }) => from === 'file'))
    await saveFirst(subject.uri);
  let fields = await inputFields(services, workspace, entry, subject);
  if (fields.some(isFileTriggerField)) {
    const file = await takeInput('file', workspace, subject).catch(() => undefined);
    fields = withChangedFile(fields, await workspace.app.definition(uri.fsPath), file);
  }
  if (fields.every(({ input, value }) => input.from && value !== undefined))
    return Object.fromEntries(fields.map(({ name, value }) => [name, value!]));
  const root = workspace.folder.uri.fsPath;
  await services.canvas.open(uri, {
    ask: { title, asker: { ...asker, root }, fields, offersWorktree: asker.action === 'run' && !!entry.loop },
  });
  return undefined;
}
