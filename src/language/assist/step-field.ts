import { asText, valueAt, type Json, type Path } from '../../model/json.ts';
import { idOf } from '../../model/steps/registry.ts';
import type { Sample } from '../../views/samples.ts';
import { editsFor } from '../edit/edits-for.ts';
import type { Intent } from '../edit/intent.ts';
import { refusal } from '../edit/refusal.ts';
import { stepsInside, topLists, type Located } from '../edit/step-lists.ts';
import { applyEdits, editsBetween, type TextEdit } from '../edit/text/source.ts';
import { parseDocument, type Format } from '../parse/parse-document.ts';
import { placeAt } from './field-at.ts';
import { scopePathOf } from './scope.ts';
import { templateCompletions, type TemplateCompletions } from './template-completions.ts';

/** A field of a step, by names that still hold when steps are added or removed around it. */
export interface FieldAddress {
  /** The ids of the containers around the step, and then its own. */
  ids: string[];
  /** From the step to the field. */
  place: Path;
}

export interface FieldText extends FieldAddress {
  /** Where the step is now. */
  stepPath: Path;
  text: string;
  templated: boolean;
}

function parsed(text: string, format: Format): Json {
  const { value } = parseDocument(text, format);
  if (value === undefined) throw refusal("The workflow's text has a mistake. Correct it, and this edit will follow.");
  return value;
}

type Chained = Located & { ids: string[] };

function stepsOf(workflow: Json): Chained[] {
  const withInner = (located: Located, outer: string[]): Chained[] => {
    const ids = [...outer, idOf(located.step)];
    return [{ ...located, ids }, ...stepsInside(located).flatMap((inner) => withInner(inner, ids))];
  };
  return topLists(workflow).flatMap((list) => list.flatMap((located) => withInner(located, [])));
}

const textAt = (step: unknown, place: Path): string => asText(valueAt(step, place) ?? '');

function find(workflow: Json, address: FieldAddress | FieldText): FieldText {
  const { ids, place } = address;
  const steps = stepsOf(workflow);
  const named = (wanted: (step: Chained) => boolean): Chained | undefined => {
    const [first, second] = steps.filter(wanted);
    return second ? undefined : first;
  };
  // A step keeps its id when it moves into a container, and its place and its text when it is renamed.
  const byId =
    named((step) => step.ids.join('/') === ids.join('/')) ??
    named((step) => step.ids.at(-1) === ids.at(-1) && step.path.at(-1) !== 'runStep');
  const hasText = ({ step }: Chained): boolean => 'text' in address && textAt(step, place) === address.text;
  const inPlace = named(
    (step) => 'stepPath' in address && step.path.join() === address.stepPath.join() && hasText(step),
  );
  // Its old id may have passed to another step.
  const found = byId && hasText(byId) ? byId : (inPlace ?? byId);
  const { owner, field } = found ? placeAt(workflow, [...found.path, ...place]) : {};
  const holder = found && valueAt(found.step, place.slice(0, -1));
  if (!found || !owner || holder === undefined)
    throw refusal(`The workflow no longer has the ${place.at(-1)} of "${ids.at(-1)}". Copy your text to keep it.`);
  return {
    ids: found.ids,
    place,
    stepPath: found.path,
    text: textAt(found.step, place),
    templated: !!(owner.template ?? field?.template),
  };
}

/** Given the field as it was last read, it follows a step that has been renamed. */
export function readField(text: string, format: Format, address: FieldAddress | FieldText): FieldText {
  return find(parsed(text, format), address);
}

/**
 * Empty text removes the field, as in the inspector. `base` is the text from before the edits of this field that led to
 * `text`. Starting from it again, half-typed text leaves no trace, such as quotes that it needed.
 */
export function writeField(
  text: string,
  format: Format,
  address: FieldAddress | FieldText,
  value: string,
  base = text,
): { field: FieldText; edits: TextEdit[] } {
  const field = readField(base, format, address);
  const intent: Intent = { kind: 'setField', path: [...field.stepPath, ...field.place], value: value || undefined };
  const next = field.text === value ? base : applyEdits(base, editsFor(base, format, intent));
  return { field: { ...field, text: value }, edits: editsBetween(text, next) };
}

export function completeField(
  text: string,
  format: Format,
  address: FieldAddress,
  before: string,
  samples?: Sample[],
): TemplateCompletions | undefined {
  const workflow = parsed(text, format);
  const { stepPath, templated } = find(workflow, address);
  return templated
    ? templateCompletions(workflow, scopePathOf(workflow, stepPath, address.place), before, samples)
    : undefined;
}
