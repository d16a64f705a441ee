import type { Question } from '../../../src/model/run/events.ts';
import { wantsFeedback } from '../../../src/model/workflow/answer-schema.ts';
import type { FormField, Texts } from '../../forms/values.ts';

const NOTE = 'Say what should change, and Enter rejects with it.';

/** Whoever has said what should change means to reject, so Enter must not approve. */
export const hasFeedback = (question: Question, texts: Texts): boolean =>
  wantsFeedback(question) && !!texts.get('feedback')?.trim();

export function withFeedbackNote(fields: FormField[], question: Question): FormField[] {
  if (!wantsFeedback(question)) return fields;
  return fields.map((field) => (field.name === 'feedback' ? { ...field, note: NOTE } : field));
}
