import { BatonError, offer } from '../errors.ts';
import { isNumber, nearestNumber } from '../exact-number.ts';
import { asText, isObject, member, type Json, type JsonObject } from '../json.ts';
import { inMegabytes, limits } from '../limits.ts';
import { holdsBytes, originalOf, withoutOriginals, type Original } from '../originals.ts';
import { USUAL_ENDING } from '../run/outputs.ts';
import { isOversize, type Oversize } from '../steps/effect.ts';
import { isPrinted, readPrinted, type PrintedName } from '../steps/printed.ts';
import { describeValue, equal, kindOf, order } from './compare.ts';
import type { Expression, Operator, PathExpression, Root } from './expression.ts';
import { functionOf } from './functions.ts';

/** What templates can read. */
export interface Values {
  inputs: JsonObject;
  env: Record<string, string>;
  run: JsonObject;
  /** Within a repeat, the outputs of the round before by id. It is empty in the first round. */
  previous?: JsonObject;
  step(id: string): JsonObject | undefined;
  /** Whether a step's type has such an output at all. Left out, any name may be one. */
  hasOutput?(id: string, name: string): boolean;
  /** Whether a step has `runSteps`, so that each of its `results` is a map of steps. */
  holdsList?(id: string): boolean;
  /** The original of a text of several lines that a step printed, wherever that text has been since. */
  originalOfText?(text: string): Original | undefined;
  /** A list or a map is handed on as it is, so bytes inside it may pass. */
  allowsNestedBytes?: boolean;
  /** An output that is past the limit may pass, as the mark of its file. */
  allowsOversize?: boolean;
  /** What cannot be judged counts as false, as it did when the run began. */
  lenient?: boolean;
  /** A shell step has no `json` and no `lines`, as it had none when the run began. */
  lacksPrinted?: boolean;
  /** Is told of each path that is read. */
  onRead?(path: string, value: Json | Missing): void;
  /** Is told of each text that is read and is not all that its step was given. */
  onOriginal?(path: string, text: string, original: Original): void;
  /** Bytes that are no text may pass as their stand-in, since only a person or a model will read them. */
  allowsLossy?: boolean;
}

/** A skipped step's outputs are all empty, which tells them from data that has a `skipped` of its own. */
function isSkipped(outputs: Json | undefined): boolean {
  if (member(outputs, 'skipped') !== true) return false;
  return Object.entries(outputs as JsonObject).every(([name, value]) => name === 'skipped' || value === '');
}

/** The outputs of a container that hold those of its steps. */
const HOLD_STEPS = ['results', 'steps', 'last'];

/** Whether the name at `depth` follows one of those steps, as in `each.results[0].test` and `route.steps.fix`. */
function isStepWithin([id, output]: string[], depth: number, values: Values): boolean {
  if (values.lenient || !HOLD_STEPS.includes(output!)) return false;
  return depth === (output === 'results' && values.holdsList?.(id!) ? 4 : 3);
}

const hasFailed = (outputs: Json | undefined): boolean =>
  member(outputs, 'failed') === true && typeof member(outputs, 'error') === 'string';

/** A path that leads nowhere. One into a skipped step, or to what a failed step never gave, reads as empty where that is safe. */
export class Missing {
  readonly path: string;
  readonly skipped: boolean;
  failed = false;
  /** It names an output that its step's type never has. */
  isUnknownOutput = false;
  /** It names a shell step's `json`, and this is what that step printed. */
  notJson?: string;
  private readonly name: string;
  private readonly parent: Json | undefined;

  constructor(path: string, name: string, parent: Json | undefined) {
    [this.path, this.name, this.parent] = [path, name, parent];
    this.skipped = isSkipped(parent);
  }

  get readsAsEmpty(): boolean {
    return this.skipped || this.failed;
  }

  /** It goes on into a value that cannot have such a member. A map that lacks a key, or a short list, is no such value. */
  get isMisshapen(): boolean {
    const { parent, name } = this;
    if (this.notJson !== undefined) return !this.failed;
    return parent !== undefined && !isObject(parent) && !(Array.isArray(parent) && /^\d+$/.test(name));
  }

  toError(): BatonError {
    if (this.notJson !== undefined && !this.failed) {
      const printed = this.notJson === '' ? 'nothing' : `${describeValue(this.notJson)}, which is not JSON`;
      return new BatonError(
        'no-value',
        `{{${this.path}}} has no value: the step printed ${printed}. A fallback can follow ??.`,
      );
    }
    const shape = this.isMisshapen ? `: it looks for "${this.name}" in ${kindOf(this.parent!)}, not in a map.` : '.';
    const reason = this.readsAsEmpty ? `, because that step ${this.failed ? 'failed' : 'was skipped'}.` : shape;
    const hint =
      isObject(this.parent) && !this.readsAsEmpty ? offer(this.name, Object.keys(withoutOriginals(this.parent))) : '';
    return new BatonError('no-value', `{{${this.path}}} has no value${reason}${hint} A fallback can follow ??.`);
  }
}

/** Turns what has no value into one, or throws. */
export type OnMissing = (missing: Missing) => Json;

/** In a test, what is not there is false. Data of another shape is a fault, since neither answer would be true. */
export function missingInTest(values: Values): OnMissing {
  return (missing) => {
    if ((missing.isMisshapen || missing.isUnknownOutput) && !values.lenient) throw missing.toError();
    return missing.readsAsEmpty ? '' : false;
  };
}

export function isTruthy(value: Json): boolean {
  if (isNumber(value)) return nearestNumber(value) !== 0;
  return typeof value === 'string' ? value.length > 100 || !/^\s*(false|0|)\s*$/i.test(value) : Boolean(value);
}

export function oversizeError(what: string, { bytes, file }: Oversize): BatonError {
  const sizes = `${inMegabytes(bytes)}, past the limit of ${inMegabytes(limits.outputBytes)}`;
  return new BatonError('oversize', `${what} is ${sizes} on outputs. Read it from its file: ${file}`);
}

export function notTextError(what: string): BatonError {
  return new BatonError(
    'not-text',
    `${what} is not UTF-8 text. Give it whole to "stdin", "content" or "body", which take any bytes, or convert it first, as with iconv.`,
  );
}

function refuseOversize(value: Json, path: string): void {
  if (isOversize(value)) throw oversizeError(`{{${path}}}`, value);
  if (typeof value === 'object' && value !== null) for (const item of Object.values(value)) refuseOversize(item, path);
}

function lookUp({ root, segments }: PathExpression, values: Values, onMissing: OnMissing): Json | Missing {
  const names = segments.map((segment) => asText(valueOf(segment, values, onMissing)));
  const path = names.reduce<string>(
    (text, name) => (/^\d+$/.test(name) ? `${text}[${name}]` : `${text}.${name}`),
    root,
  );
  const value = follow(root, names, path, values);
  values.onRead?.(path, value);
  return value;
}

/** What is worked out from `stdout` cannot be read where that cannot. */
function workOut(outputs: JsonObject, name: PrintedName, path: string, values: Values): Json | undefined {
  refuseOversize(outputs.stdout!, path);
  if (!values.allowsLossy && originalOf(outputs, 'stdout')?.base64 !== undefined)
    throw notTextError(`What {{${path}}} reads`);
  return readPrinted(outputs, name);
}

function follow(root: Root, names: string[], path: string, values: Values): Json | Missing {
  let parent: Json | undefined = root === 'steps' ? undefined : values[root];
  for (const [depth, name] of names.entries()) {
    const ofStep = (root === 'steps' || root === 'previous') && depth === 1;
    let value: Json | undefined = root === 'steps' && depth === 0 ? values.step(names[0]!) : member(parent, name);
    const isWorkedOut: boolean = value === undefined && !values.lacksPrinted && isPrinted(parent, name);
    if (isWorkedOut) value = workOut(parent as JsonObject, name as PrintedName, path, values);
    // Within a container's outputs, `failed` is as much a step's as it is at the top.
    const mayBeStep = ofStep || (root === 'steps' && isStepWithin(names, depth, values));
    if (value === undefined && mayBeStep && isObject(parent) && Object.hasOwn(USUAL_ENDING, name))
      return USUAL_ENDING[name]!;
    if (value === undefined || (value === '' && isSkipped(parent))) {
      if (isOversize(parent)) refuseOversize(parent, path);
      const missing = new Missing(path, name, root === 'env' ? undefined : parent);
      missing.isUnknownOutput = ofStep && root === 'steps' && values.hasOutput?.(names[0]!, name) === false;
      missing.failed = (ofStep || (root === 'steps' && HOLD_STEPS.includes(names[1]!))) && hasFailed(parent);
      if (isWorkedOut) missing.notJson = asText(member(parent, 'stdout')!);
      return missing;
    }
    const original = typeof value === 'string' && depth === names.length - 1 && originalOf(parent as JsonObject, name);
    if (original) values.onOriginal?.(path, value as string, original);
    parent = value;
  }
  if ((root === 'steps' || root === 'previous') && !values.allowsOversize) refuseOversize(parent!, path);
  return parent!;
}

const orderings = {
  '<': (difference: number) => difference < 0,
  '<=': (difference: number) => difference <= 0,
  '>': (difference: number) => difference > 0,
  '>=': (difference: number) => difference >= 0,
};

type Ordering = keyof typeof orderings;

const isOrdering = (operator: Operator): operator is Ordering => operator in orderings;

/** A side that is missing or null makes it false. Two values that have no order are a fault in the data. */
function compare(operator: Ordering, sides: Expression[], values: Values, onMissing: OnMissing): boolean {
  const found = sides.map((side) => evaluate(side, values, onMissing));
  const [left, right] = found.map((value) => (value instanceof Missing ? onMissing(value) : value)) as [Json, Json];
  const difference = order(left, right);
  if (!Number.isNaN(difference) || values.lenient || found.some((value) => value === null || value instanceof Missing))
    return orderings[operator](difference);
  const shown = `${describeValue(left)} with ${describeValue(right)}`;
  throw new BatonError('bad-value', `"${operator}" cannot compare ${shown}. It takes two numbers or two texts.`);
}

const operations: Record<Exclude<Operator, Ordering | '??'>, (left: Json, right: () => Json) => Json> = {
  '==': (left, right) => equal(left, right()),
  '!=': (left, right) => !equal(left, right()),
  '&&': (left, right) => (isTruthy(left) ? right() : left),
  '||': (left, right) => (isTruthy(left) ? left : right()),
};

function evaluate(expression: Expression, values: Values, onMissing: OnMissing): Json | Missing {
  switch (expression.kind) {
    case 'literal':
      return expression.value;
    case 'path':
      return lookUp(expression, values, onMissing);
    case 'not':
      return !isTruthy(valueOf(expression.operand, values, onMissing));
    case 'list':
      return expression.items.map((item) => valueOf(item, values, onMissing));
    case 'choice': {
      const holds = isTruthy(valueOf(expression.test, values, missingInTest(values)));
      return evaluate(holds ? expression.then : expression.otherwise, values, onMissing);
    }
    case 'call': {
      // What has no value gives none, so `??` and each kind of field treat the call as they would treat the path.
      const given = expression.given.map((each) => evaluate(each, values, onMissing));
      const lacking = given.find((value) => value instanceof Missing);
      if (lacking) return lacking;
      if (!values.allowsLossy && given.some(holdsBytes)) throw notTextError(`An output in ${expression.name}()`);
      return functionOf(expression.name).call(...(given as Json[]));
    }
    case 'binary': {
      const { operator, left, right } = expression;
      if (isOrdering(operator)) return compare(operator, [left, right], values, onMissing);
      if (operator !== '??')
        return operations[operator](valueOf(left, values, onMissing), () => valueOf(right, values, onMissing));
      const value = evaluate(left, values, () => null);
      return value instanceof Missing || value === null ? evaluate(right, values, onMissing) : value;
    }
  }
}

export function valueOf(expression: Expression, values: Values, onMissing: OnMissing): Json {
  const value = evaluate(expression, values, onMissing);
  return value instanceof Missing ? onMissing(value) : value;
}
