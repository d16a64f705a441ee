import { BatonError } from '../errors.ts';
import { asText, mapLeaves, mapValues, member, stringifyJson, type Json, type JsonObject } from '../json.ts';
import { isWholeCredential } from '../secrets/variables.ts';
import type { Piece } from '../steps/effect.ts';
import type { Field, TemplateMode } from '../steps/fields.ts';
import { branchesIn } from '../steps/merge.ts';
import { flowFields } from '../steps/record.ts';
import { fieldsOf, stepRecords, type Step } from '../steps/registry.ts';
import { playbookPrompt } from '../workflow/playbook-prompt.ts';
import { valueOf, type OnMissing, type Values } from './evaluate.ts';
import { parseTemplate, type Placeholder } from './template.ts';

export const MASK = '***';

const NOT_ASKED = new Set(['id', 'needs', 'literal', ...Object.keys(flowFields)]);

const refuse: OnMissing = (missing) => {
  throw missing.toError();
};

const skippedAsEmpty: OnMissing = (missing) => (missing.skipped ? '' : refuse(missing));

type FieldMode = Exclude<TemplateMode, 'condition'>;

const onMissing: Record<FieldMode, OnMissing> = {
  text: skippedAsEmpty,
  body: skippedAsEmpty,
  outputs: skippedAsEmpty,
  strict: refuse,
  command: refuse,
  url: refuse,
};

export function fill(placeholder: Placeholder, text: string, values: Values, mode: FieldMode): Json {
  const seen = mode === 'outputs' ? { ...values, allowsOversize: true } : values;
  const value = valueOf(placeholder.expression, seen, onMissing[mode]);
  if (value !== null || onMissing[mode] !== refuse) return value;
  const written = text.slice(placeholder.start, placeholder.end);
  throw new BatonError('no-value', `${written} has no value: it is null. A fallback can follow ??.`);
}

/** A template that is one placeholder and nothing else keeps the type of its value. */
function render(text: string, values: Values, mode: FieldMode): Json {
  const filled = parseTemplate(text).parts.map((part) =>
    typeof part === 'string' ? part : fill(part, text, values, mode),
  );
  return filled.length === 1 ? filled[0]! : filled.map(asText).join('');
}

export function renderText(text: string, values: Values): string {
  return asText(render(text, values, 'strict'));
}

function renderPieces(text: string, values: Values, mode: FieldMode): Piece[] {
  return parseTemplate(text).parts.map((part) =>
    typeof part === 'string' ? part : { value: fill(part, text, values, mode), ...(part.raw && { raw: true }) },
  );
}

function renderField(name: string, field: Field, value: Json, values: Values, mode: FieldMode): Json {
  if (mode === 'command' || mode === 'url') return renderPieces(value as string, values, mode);
  if (mode === 'body' && typeof value === 'string' && parseTemplate(value).parts.length > 1)
    return { pieces: renderPieces(value, values, mode) };
  const rendered = mapLeaves(value, (leaf) => (typeof leaf === 'string' ? render(leaf, values, mode) : leaf));
  if (mode === 'body') return { value: rendered };
  if (field.editor === 'json') return rendered;
  if (field.type === 'string') return asText(rendered);
  if (field.type === 'array') return (rendered as Json[]).flat().map(asText);
  if (field.type === 'object') return mapValues(rendered as JsonObject, asText);
  const number = (field.anyOf as Field[] | undefined)?.find((choice) => choice.type === 'number');
  if (!number) return rendered;
  const text = asText(rendered).trim();
  if (text !== '' && Number.isFinite(Number(text)) && Number(text) >= (number.minimum as number)) return Number(text);
  throw new BatonError('bad-value', `"${name}" came to ${stringifyJson(rendered)}. It must be ${field.expected}.`);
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
  for (const name of record.fields) {
    const [value, field] = [member(step, name), fields[name]!];
    // Where a step runs is no part of what it is asked, so a rerun reuses it wherever it ran.
    if (value !== undefined && name !== 'spread')
      rendered[name] = field.template ? renderField(name, field, value, values, field.template as FieldMode) : value;
  }
  return rendered;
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
    parseTemplate(text)
      .parts.map((part) => {
        if (typeof part === 'string') return part;
        const value = fill(part, text, { ...values, env }, 'text');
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
