import * as vscode from 'vscode';
import type { Assistant } from '../../language/assist/assistant.ts';
import type { FieldAddress, FieldText } from '../../language/assist/step-field.ts';
import { applyEdits } from '../../language/edit/text/source.ts';
import { formatOf } from '../../language/parse/parse-document.ts';
import type { Workspaces } from '../engine/workspaces.ts';
import { editOf } from '../text/workflow-text.ts';
import { fieldAt } from './field-uri.ts';

/** An editor may have the system's line ends, which a workflow's values never take over. */
export const valueIn = (text: string): string => text.replaceAll('\r\n', '\n');

/** Ties the editor of one field to that field in its workflow's text. */
export class FieldLink {
  readonly file: vscode.Uri;
  /** What was typed in the editor, until it is in the workflow. */
  unsent?: string;
  readonly #workspaces: Workspaces;
  #field: Parameters<Assistant['readField']>[2];
  /** The text that the editor was last seen to take, and those given to it since. A change to one of them is no typing. */
  #given: string[] = [];
  /** The workflow's text before and after the latest edits from here that had no other between them. */
  #series?: { base: string; result: string };
  #queue: Promise<unknown> = Promise.resolve();

  constructor(uri: vscode.Uri, workspaces: Workspaces) {
    const { file, ids, place } = fieldAt(uri);
    [this.file, this.#field, this.#workspaces] = [file, { ids, place }, workspaces];
  }

  /** Where the field was last found. */
  get address(): Parameters<Assistant['readField']>[2] {
    return this.#field;
  }

  /** Whether it is tied to this field of the workflow as that is now. */
  isAt({ ids, place }: FieldAddress): Promise<boolean> {
    return this.#inOrder(async (workflow) => {
      this.#field = (await this.#ask('readField', workflow)) as FieldText;
      return JSON.stringify([this.#field.ids, this.#field.place]) === JSON.stringify([ids, place]);
    }).catch(() => false);
  }

  /** The field's text, for the editor. */
  read(): Promise<string> {
    return this.#inOrder(async (workflow) => {
      const field = (await this.#ask('readField', workflow)) as FieldText;
      this.#field = field;
      if (this.#given.at(-1) !== valueIn(field.text)) this.#given.push(valueIn(field.text));
      return field.text;
    });
  }

  /** Takes the editor's text after a change, and says whether that was typing. */
  changed(text: string): boolean {
    const taken = this.unsent === undefined ? this.#given.lastIndexOf(valueIn(text)) : -1;
    this.#given = taken < 0 ? [] : this.#given.slice(taken);
    if (taken < 0) this.unsent = valueIn(text);
    return taken < 0;
  }

  /** Puts what was typed into the workflow's text, which it gives. If that fails, it stays unsent. */
  send(): Promise<vscode.TextDocument> {
    return this.#inOrder(async (workflow) => {
      while (this.unsent !== undefined) {
        const [value, version, text] = [this.unsent, workflow.version, workflow.getText()];
        const base = this.#series?.result === text ? this.#series.base : text;
        const { field, edits } = (await this.#ask('writeField', workflow, value, base)) as ReturnType<
          Assistant['writeField']
        >;
        if (workflow.version !== version) continue;
        if (edits.length > 0 && !(await vscode.workspace.applyEdit(editOf(workflow, edits))))
          throw new Error("The workflow's text could not be changed. Type on, or save, to try again.");
        this.#field = field;
        this.#series = { base, result: applyEdits(text, edits) };
        if (this.unsent === value) this.unsent = undefined;
      }
      return workflow;
    });
  }

  #ask(name: keyof Assistant, workflow: vscode.TextDocument, ...rest: unknown[]): Promise<unknown> {
    return this.#workspaces.assist(name, [workflow.getText(), formatOf(this.file.path), this.#field, ...rest]);
  }

  #inOrder<Result>(task: (workflow: vscode.TextDocument) => Promise<Result>): Promise<Result> {
    const result = this.#queue.then(async () => task(await vscode.workspace.openTextDocument(this.file)));
    this.#queue = result.catch(() => undefined);
    return result;
  }
}
