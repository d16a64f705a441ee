const REMEMBERED = 100;

/**
 * VS Code makes each edit a step of undo, and a phrase that is typed reaches the document in several edits. This says,
 * for the latest texts of the document, whether undo and redo should stop at them.
 */
const stops = new Map<string, boolean>();

/** A text that was once a stop stays one, though later typing passes through it. */
export function noteText(text: string, isStop: boolean): void {
  const wasStop = stops.get(text) ?? false;
  stops.delete(text);
  stops.set(text, isStop || wasStop);
  if (stops.size > REMEMBERED) stops.delete(stops.keys().next().value!);
}

export const isMidPhrase = (text: string): boolean => stops.get(text) === false;
