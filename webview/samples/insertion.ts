import { accessorOf } from '../../src/language/assist/template-completions.ts';

/** `text` takes the place of what stands from `start` to `end`. */
export interface Insertion {
  start: number;
  end: number;
  text: string;
}

const IDENTIFIER = /^[\p{IDS}_$][\p{IDC}$]*$/u;
const OPEN = /\{\{([^{}]*)$/;
const REST = /^([^{}]*)\}\}/;
const BEGUN_PATH = /[\p{L}_][\p{L}\p{N}_.-]*$/u;
const AWAITS_OPERAND = /(?:^|[(,!=<>&|?:+*/%[-])\s*$/;
const STARTS_OPERAND = /^\s*[\p{L}\p{N}_'"(.[]/u;

export const pathOf = ([root, ...rest]: string[]): string => root! + rest.map(accessorOf).join('');

/** A name such as `my-step` is plain in a template, and a subtraction in JavaScript. */
export function scriptPathOf([root, ...rest]: string[]): string {
  const accessor = (name: string): string =>
    IDENTIFIER.test(name) ? `.${name}` : accessorOf(name).replace(/^\.(.*)/, "['$1']");
  return root! + rest.map(accessor).join('');
}

/** How a path goes into a template at a selection. Braces never nest. */
export function insertionOf(path: string, value: string, start: number, end: number): Insertion {
  const whole = (at: number, to = at): Insertion => ({ start: at, end: to, text: `{{${path}}}` });
  if (start === end && start > 0) {
    const around = value.slice(start - 1, start + 1);
    if (around === '{{') return whole(start - 1);
    if (around === '}}' && OPEN.test(value.slice(0, start - 1))) return whole(start + 1);
  }
  const [head, after] = [OPEN.exec(value.slice(0, start))?.[1], value.slice(end)];
  const rest = REST.exec(after);
  if (head === undefined || (!rest && head.includes('\n'))) return whole(start, end);
  const begun = (start === end && BEGUN_PATH.exec(head)?.[0]) || '';
  const replaced = path.startsWith(begun) ? begun.length : 0;
  const fits = AWAITS_OPERAND.test(head.slice(0, head.length - replaced)) && !STARTS_OPERAND.test(rest?.[1] ?? '');
  if (rest && !fits && start === end) return whole(end + rest[0].length);
  const closing = rest ? '' : after.startsWith('}') ? '}' : '}}';
  return { start: start - replaced, end, text: path + closing };
}
