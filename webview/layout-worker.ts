import { createBirpc } from 'birpc';
import type { Point } from '../src/diagram/diagram.ts';
import { draw, type Drawing } from '../src/diagram/draw.ts';
import type { LayoutMemory } from '../src/diagram/keep-positions.ts';
import { turnPositions } from '../src/diagram/turn-positions.ts';
import { copySteps } from '../src/language/edit/copy-steps.ts';
import { changeFor, editsFor } from '../src/language/edit/edits-for.ts';
import type { Intent } from '../src/language/edit/intent.ts';
import { applyEdits, editsBetween, type TextEdit } from '../src/language/edit/text/source.ts';
import { parseDocument, type Format } from '../src/language/parse/parse-document.ts';
import type { Span } from '../src/language/parse/source-document.ts';
import type { Path } from '../src/model/json.ts';
import type { PromptTexts } from '../src/model/workflow/prompt-files.ts';

const memory: LayoutMemory = { shown: [], places: new Map() };

/** All the work that grows with the size of the file. */
const work = {
  draw: (text: string, format: Format, dropped?: Point, prompts?: PromptTexts): Drawing | undefined =>
    draw(text, format, memory, dropped, prompts),
  /**
   * Draws with no memory of earlier layouts, for a run's own definition, whose steps may be in another order than the
   * file's.
   */
  drawApart: (text: string, format: Format): Drawing | undefined => draw(text, format),
  /** The next drawing is laid out afresh. */
  forget(): void {
    memory.shown = [];
  },
  turnPositions,
  edit: changeFor,
  /** The edits that turn `text` into what `intent` makes of `base`. */
  rewrite: (text: string, base: string, format: Format, intent?: Intent, prompts?: PromptTexts): TextEdit[] =>
    editsBetween(text, applyEdits(base, intent ? editsFor(base, format, intent, prompts) : [])),
  copy: copySteps,
  locate(text: string, format: Format, paths: Path[]): (Span | undefined)[] {
    const source = parseDocument(text, format);
    return paths.map((path) => source.locate(path, 'value'));
  },
};

export type Work = typeof work;

createBirpc(work, {
  post: (message) => postMessage(message),
  on: (listener) => addEventListener('message', (event) => void listener(event.data)),
});
