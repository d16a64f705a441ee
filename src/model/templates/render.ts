import { parseDuration } from '../duration.ts';
import { BatonError } from '../errors.ts';
import { asText, mapLeaves, mapValues, member, stringifyJson, type Json, type JsonObject } from '../json.ts';
import { holdsBytes, isBytes, originalsFor, restored, type Original } from '../originals.ts';
import { isWholeCredential } from '../secrets/variables.ts';
import type { Piece } from '../steps/effect.ts';
import type { Field, TemplateMode } from '../steps/fields.ts';
import { branchesIn } from '../steps/merge.ts';
import { flowFields } from '../steps/record.ts';
import { fieldsOf, stepRecords, type Step } from '../steps/registry.ts';
import { equipmentNotes } from '../workflow/equipment.ts';
import { playbookPrompt } from '../workflow/playbook-prompt.ts';
import { notTextError, valueOf, type OnMissing, type Values } from './evaluate.ts';
import { pathsIn } from './expression.ts';
import { parseTemplate, type Placeholder, type Template } from './template.ts';

export const MASK = '***';

const NOT_ASKED = new Set(
  ['id', 'needs', 'literal', ...Object.keys(flowFields)].filter((name) => name !== 'failOnError'),
);

const refuse: OnMissing = (missing) => {
  throw missing.toError();
};

const skippedAsEmpty: OnMissing = (missing) => (missing.readsAsEmpty ? '' : refuse(missing));

type FieldMode = Exclude<TemplateMode, 'condition'>;

const onMissing: Record<FieldMode, OnMissing> = {
  text: skippedAsEmpty,
  body: skippedAsEmpty,
  outputs: skippedAsEmpty,
  data: skippedAsEmpty,
  inputs: skippedAsEmpty,
  strict: refuse,
  command: refuse,
  url: refuse,
};

const partsOf = (text: string, { previous }: Values): Template['parts'] =>
  parseTemplate(text, previous !== undefined).parts;

const refuseBytes: Values['onOriginal'] = (path, _, { base64 }) => {
  if (base64 !== undefined) throw notTextError(`{{${path}}}`);
};

export function fill(placeholder: Placeholder, text: string, values: Values, mode: FieldMode): Json {
  const seen = { ...values, ...(mode === 'outputs' && { allowsOversize: true }) };
  if (!values.allowsLossy) seen.onOriginal = refuseBytes;
  const value = valueOf(placeholder.expression, seen, onMissing[mode]);
  const written = text.slice(placeholder.start, placeholder.end);
  const mayHoldBytes = values.allowsLossy ?? values.allowsNestedBytes ?? mode === 'outputs';
  if (!mayHoldBytes && holdsBytes(value)) throw notTextError(`An output in ${written}`);
  if (value !== null || onMissing[mode] !== refuse) return value;
  throw new BatonError('no-value', `${written} has no value: it is null. A fallback can follow ??.`);
}

/** A template that is one placeholder and nothing else keeps the type of its value. */
function render(text: string, values: Values, mode: FieldMode): Json {
  const filled = partsOf(text, values).map((part) =>
    typeof part === 'string' ? part : fill(part, text, values, mode),
  );
  return filled.length === 1 ? filled[0]! : filled.map(asText).join('');
}

export function renderText(text: string, values: Values): string {
  return asText(render(text, values, 'strict'));
}

function renderPieces(text: string, values: Values, mode: FieldMode): Piece[] {
  return partsOf(text, values).map((part) =>
    typeof part === 'string' ? part : { value: fill(part, text, values, mode), ...(part.raw && { raw: true }) },
  );
}

/** The text that a lone placeholder passes on untouched, where that has an original. */
function untouched(template: Json, values: Values): { text: string; original: Original } | undefined {
  const [part, more] = typeof template === 'string' ? partsOf(template, values) : [];
  if (typeof part !== 'object' || more) return undefined;
  let last: ReturnType<typeof untouched>;
  const onOriginal: Values['onOriginal'] = (_, text, original) => void (last = { text, original });
  const value = valueOf(part.expression, { ...values, onOriginal }, skippedAsEmpty);
  if (isBytes(value)) return { text: '', original: { base64: value.$batonBytes } };
  if (last?.text === value) return last;
  const original = typeof value === 'string' && values.originalOfText?.(value);
  return original ? { text: value, original } : undefined;
}

/** A reply that is not JSON has a `body` of null, and whoever passes that on whole means what came, which is its `text`. */
function orReplyText(template: Json, values: Values): Json {
  const [part, more] = typeof template === 'string' ? partsOf(template, values) : [];
  const path = typeof part === 'object' && !more && part.expression.kind === 'path' && part.expression;
  const [id, name, deeper] = path && path.root === 'steps' ? path.segments.map((each) => member(each, 'value')) : [];
  const isNull = typeof id === 'string' && name === 'body' && !deeper && values.step(id)?.body === null;
  return isNull ? `{{steps[${JSON.stringify(id)}].text}}` : template;
}

function renderLeaves(value: Json, values: Values, mode: FieldMode): Json {
  return mapLeaves(value, (leaf) => (typeof leaf === 'string' ? render(leaf, values, mode) : leaf));
}

function renderInputs(inputs: JsonObject, values: Values): JsonObject {
  const whole = mapValues(inputs, (value) => untouched(value, values));
  const rendered = mapValues(inputs, (value, name) => whole[name]?.text ?? renderLeaves(value, values, 'inputs'));
  return { ...rendered, ...originalsFor(mapValues(whole, (each) => each?.original)) };
}

function renderField(name: string, field: Field, written: Json, values: Values, mode: FieldMode): Json {
  const takesWhole = mode === 'data' || mode === 'body';
  const value = takesWhole ? orReplyText(written, values) : written;
  if (mode === 'command' || mode === 'url') return renderPieces(value as string, values, mode);
  if (mode === 'body' && typeof value === 'string' && partsOf(value, values).length > 1)
    return { pieces: renderPieces(value, values, mode) };
  if (mode === 'inputs') return renderInputs(value as JsonObject, values);
  const whole = takesWhole ? untouched(value, values) : undefined;
  if (whole && mode === 'data') return restored(whole.text, whole.original);
  // A body of one line is a word, such as a version, so its newline stays off.
  if (whole)
    return { value: restored(whole.text, { ...whole.original, ...(!whole.text.includes('\n') && { suffix: '' }) }) };
  const isProse = mode === 'text' && field.editor === 'prose';
  const rendered = renderLeaves(value, isProse ? { ...values, allowsLossy: true } : values, mode);
  if (mode === 'body') return { value: rendered };
  if (field.editor === 'json') return rendered;
  if (field.type === 'string') return asText(rendered);
  if (field.type === 'array') return (rendered as Json[]).flat().map(asText);
  if (field.type === 'object') return mapValues(rendered as JsonObject, asText);
  const number = (field.anyOf as Field[] | undefined)?.find((choice) => choice.type === 'number');
  if (!number) return rendered;
  const text = asText(rendered).trim();
  const amount = (number.duration && parseDuration(text)) ?? Number(text);
  if (text !== '' && Number.isFinite(amount) && amount >= (number.minimum as number)) return amount;
  throw new BatonError('bad-value', `"${name}" came to ${stringifyJson(rendered)}. It must be ${field.expected}.`);
}

/** The first round has no session to go on in, and neither has one after a round in which the agent did not run. */
function opensSession(session: Json, values: Values): boolean {
  const [part, more] = partsOf(asText(session), values);
  if (typeof part !== 'object' || more || !pathsIn(part.expression, false).some(({ path }) => path.root === 'previous'))
    return false;
  return !valueOf(part.expression, values, (missing) => (missing.isUnknownOutput ? refuse(missing) : null));
}

/** The fields that are particular to a step's type, with their templates filled in. Values are never rendered again. */
export function renderFields(step: Step, values: Values): JsonObject {
  if (step.playbook) {
    const { agent, directory } = step.playbook;
    return {
      type: 'agent',
      agent,
      prompt: playbookPrompt(step.playbook, values.inputs),
      ...(directory && { directory }),
    };
  }
  if (step.literal) return Object.fromEntries<Json>(Object.entries(step).filter(([name]) => !NOT_ASKED.has(name)));
  const record = stepRecords[step.type];
  const fields = fieldsOf(record);
  const rendered: JsonObject = { type: step.type };
  const seen = record.kind === 'container' ? { ...values, allowsNestedBytes: true } : values;
  for (const name of record.fields) {
    const [value, field] = [member(step, name), fields[name]!];
    if (name === 'session' && value !== undefined && opensSession(value, values)) continue;
    // Where a step runs is no part of what it is asked, so a rerun reuses it wherever it ran.
    if (value !== undefined && name !== 'spread' && field.template !== 'condition')
      rendered[name] = field.template ? renderField(name, field, value, seen, field.template) : value;
  }
  if (step.type !== 'agent' || !(step.skills ?? step.tools)) return rendered;
  delete rendered.tools;
  return { ...rendered, prompt: [asText(rendered.prompt!).trimEnd(), ...equipmentNotes(step)].join('\n\n') };
}

/** The command, request or prompt as logs show it. A variable with a credential's name is masked, however short. */
export function summaryOf(step: Step, values: Values): string {
  // Whole outputs would bring every diff into the journal again.
  if (step.type === 'merge') {
    const branches = branchesIn(renderFields(step, values).branches);
    return branches.length > 0 ? `merge ${[...new Set(branches)].join(' ')}` : 'nothing to merge';
  }
  const { headline } = stepRecords[step.type];
  const env = mapValues(values.env, (value, name) => (isWholeCredential(name, value) ? MASK : value));
  const shown = (text: string): string =>
    partsOf(text, values)
      .map((part) => {
        if (typeof part === 'string') return part;
        const value = fill(part, text, { ...values, env, allowsLossy: true }, 'text');
        return step.type === 'shell' && Array.isArray(value) ? value.map(asText).join(' ') : asText(value);
      })
      .join('');
  // The command of a step that the engine made is already in pieces.
  if (step.literal && step.type === 'shell' && Array.isArray(step.command))
    return step.command.map((piece: Piece) => (typeof piece === 'string' ? piece : asText(piece.value))).join('');
  const verb = member(step, 'action') ?? member(step, 'method');
  const words = [
    ...(verb ? [verb] : []),
    member(step, headline) ?? '',
    ...((step.type === 'shell' && step.args) || []),
  ];
  const templated = !step.literal && fieldsOf(stepRecords[step.type])[headline]?.template !== undefined;
  return words.map((word) => (templated ? shown(asText(word)) : asText(word))).join(' ');
}
