import type { Question } from '../model/run/events.ts';

/** A permission's message: the sentence, and then the command or the call. */
export function splitPermission(message: string): { sentence: string; code: string } {
  const [sentence = '', ...lines] = message.split('\n');
  return { sentence, code: lines.join('\n') };
}

/** A line break ends a command, so it stays in sight. */
export function inOneLine(message: string): string {
  const { sentence, code } = splitPermission(message);
  return `${sentence} ${code.replaceAll('\n', ' ↵ ')}`.trimEnd();
}

/** Whether one line of text, as in a toast, tells all that a person needs in order to answer. */
export function fitsOneLine(question: Question): boolean {
  if (question.kind === 'question')
    return question.parts.every(({ multiple, descriptions }) => !multiple && !descriptions);
  return question.kind !== 'permission' || (!question.diff && !splitPermission(question.message).code.includes('\n'));
}
