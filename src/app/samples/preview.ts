import { buildBody } from '../../effects/http/body.ts';
import { buildUrl } from '../../effects/http/url.ts';
import { listOf } from '../../model/steps/items.ts';
import { BatonError } from '../../model/errors.ts';
import { asText, isObject, type Json } from '../../model/json.ts';
import type { Effect, Piece } from '../../model/steps/effect.ts';
import type { TemplateMode } from '../../model/steps/fields.ts';
import { fieldsOf, recordOf, type Step } from '../../model/steps/registry.ts';
import { conditionHolds } from '../../model/templates/condition.ts';
import { valueOf, type Values } from '../../model/templates/evaluate.ts';
import { pathsIn } from '../../model/templates/expression.ts';
import { templateSites } from '../../model/templates/references.ts';
import { fill, MASK, renderFields } from '../../model/templates/render.ts';
import { parseTemplate, placeholdersOf, type Placeholder } from '../../model/templates/template.ts';
import type { Origin, Preview, PreviewQuery } from '../../views/samples.ts';
import type { Samples } from './sample-values.ts';

const LONGEST_VALUE = 400;
/** Of the author's own text, only this much is shown at each side of a value. */
const CONTEXT = 60;
const MOST_PARTS = 60;

type Part = Preview['parts'][number];

interface Reads {
  origins: Origin[];
  lacking: string[];
  /** It reads a secret, so what it comes to is one too. */
  secret: boolean;
}

function readsOf({ expression }: Placeholder, samples: Samples, secrets: string[]): Reads {
  const reads: Reads = { origins: [], lacking: [], secret: false };
  for (const { path, optional } of pathsIn(expression)) {
    const [root, first] = [path.root, path.segments[0]!];
    const name = first.kind === 'literal' ? asText(first.value) : '…';
    if (root === 'env') reads.secret ||= !Object.hasOwn(samples.values.env, name);
    else if (root === 'inputs' && secrets.includes(name)) reads.secret = true;
    else {
      const origin = samples.originOf(root, name);
      if (origin) reads.origins.push(origin);
      else if (!(root === 'inputs' && optional && samples.hasRun)) reads.lacking.push(`${root}.${name}`);
    }
  }
  return reads;
}

/** The fields that are more than their pieces in a row: values are encoded in them, or keep their types. */
function wholeOf({ step, place, value }: PreviewQuery, mode: TemplateMode, values: Values): Json | undefined {
  if (place.length > 1) return undefined;
  const name = place[0]!;
  const type = asText(step.type!).toLowerCase();
  const rendered = renderFields({ type, [name]: value } as unknown as Step, values)[name]!;
  if (mode === 'url') return buildUrl(rendered as Piece[]).href;
  if (mode === 'body') {
    const headers = Object.entries(isObject(step.headers) ? step.headers : {});
    const declared = headers.find(([header]) => header.toLowerCase() === 'content-type')?.[1];
    return buildBody(
      rendered as NonNullable<Effect<'http'>['body']>,
      declared ? asText(declared) : null,
    ).content.toString();
  }
  if (type === 'iterator' && name === 'items') return listOf(rendered);
  return typeof value === 'string' ? undefined : rendered;
}

function shortened({ kind, text }: Part, index: number, all: Part[]): Part {
  if (kind !== 'text') {
    const more = text.length - LONGEST_VALUE;
    return { kind, text: more > 0 ? `${text.slice(0, LONGEST_VALUE)}… (${more.toLocaleString('en')} more)` : text };
  }
  if (text.length <= 2 * CONTEXT) return { kind, text };
  const head = index > 0 ? `${text.slice(0, CONTEXT).trimEnd()} ` : '';
  const tail = index < all.length - 1 ? ` ${text.slice(-CONTEXT).trimStart()}` : '';
  return { kind, text: `${head}…${tail}` };
}

/** What a field comes to, by the engine's own renderer. The result is small, whatever the values are. */
export function previewOf(samples: Samples, query: PreviewQuery): Preview {
  const { step, place, value, scope } = query;
  const { values } = samples;
  const mode = fieldsOf(recordOf(step)!)[place[0]!]!.template!;
  const read = (placeholder: Placeholder): Reads => readsOf(placeholder, samples, scope.secrets);
  const all = templateSites({ type: step.type, [place[0]!]: value }).flatMap(({ text }) =>
    placeholdersOf(text).map(read),
  );
  const preview: Preview = {
    parts: [],
    origins: [...new Set(all.flatMap(({ origins }) => origins))],
    lacking: [...new Set(all.flatMap(({ lacking }) => lacking))],
  };
  function attempt<Result>(work: () => Result): Result | undefined {
    try {
      return work();
    } catch (error) {
      if (!(error instanceof BatonError)) throw error;
      preview.error ??= samples.mask(error.message);
      return undefined;
    }
  }

  const text = asText(value);
  const valueFor = (part: Placeholder): Json =>
    mode === 'condition' ? valueOf(part.expression, values, () => false) : fill(part, text, values, mode);
  function partOf(part: string | Placeholder): Part {
    if (typeof part === 'string') return { kind: 'text', text: part };
    const { secret, lacking } = read(part);
    if (secret) return { kind: 'value', text: MASK };
    const filled = lacking.length > 0 ? undefined : attempt(() => valueFor(part));
    if (filled === undefined) return { kind: 'open', text: text.slice(part.start, part.end) };
    return { kind: 'value', text: (mode === 'command' ? [filled].flat() : [filled]).map(asText).join(' ') };
  }

  const known = preview.lacking.length === 0 && !all.some(({ secret }) => secret);
  if (known && mode === 'condition') preview.holds = attempt(() => conditionHolds(text, values));
  const whole = known && mode !== 'condition' ? attempt(() => wholeOf(query, mode, values)) : undefined;
  const { parts } = parseTemplate(text);
  const shown: Part[] =
    whole === undefined ? parts.slice(0, MOST_PARTS).map(partOf) : [{ kind: 'value', text: asText(whole) }];
  if (whole === undefined && parts.length > MOST_PARTS) shown.push({ kind: 'text', text: ' …' });
  // Cut after masking, or the cut could leave half of a secret.
  preview.parts = shown.map((part) => ({ ...part, text: samples.mask(part.text) })).map(shortened);
  return preview;
}
