import type { Field } from '../../model/steps/fields.ts';
import { parseTemplate, placeholdersOf } from '../../model/templates/template.ts';
import type { Span } from '../parse/source-document.ts';

export interface Highlight extends Span {
  /** Why it is no valid placeholder. */
  fault?: string;
}

const SCRIPT_READ =
  /(?<![\w$.])(?:inputs|steps|env|args|previous)(?:\??\.[\p{IDC}$]+(?![\p{IDC}$]|\s*\()|\[(['"])[^'"\n]*\1\])+/gu;

/** Where a field's text takes values, in order: its placeholders or, in JavaScript, the names that it reads. */
export function highlightsIn(text: string, { template, editor }: Pick<Field, 'template' | 'editor'>): Highlight[] {
  if (editor === 'javascript')
    return [...text.matchAll(SCRIPT_READ)].map(({ 0: read, index }) => ({ start: index, end: index + read.length }));
  if (!template) return [];
  const faults = parseTemplate(text).faults.map(({ start, end, message }) => ({ start, end, fault: message }));
  const valid = placeholdersOf(text).map(({ start, end }) => ({ start, end }));
  return [...valid, ...faults].sort((one, other) => one.start - other.start);
}
