import { changedInputsOf } from '../../model/workflow/changed-files.ts';
import { triggerInputs } from '../../model/workflow/triggers.ts';
import type { Workflow } from '../../model/workflow/workflow.ts';
import type { InputsForm } from '../canvas/protocol.ts';

type Fields = InputsForm['fields'];

export const isFileTriggerField = ({ name, input }: Fields[number]): boolean =>
  input.optional === true && Object.hasOwn(triggerInputs.file, name);

/** For a run by hand, `file` stands in for the one that changed. An input that no step reads is not asked for. */
export function withChangedFile(fields: Fields, workflow: Workflow, file: string | undefined): Fields {
  const read: string[] = changedInputsOf(workflow);
  return fields.flatMap((field) => {
    if (!isFileTriggerField(field)) return field;
    if (!read.includes(field.name)) return [];
    return file === undefined ? field : { ...field, value: field.input.type === 'array' ? [file] : file };
  });
}
