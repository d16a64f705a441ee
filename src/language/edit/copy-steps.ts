import { stringify } from 'yaml';
import { isObject, valueAt, type Json, type Path } from '../../model/json.ts';
import { idOf } from '../../model/steps/registry.ts';
import { parseDocument, type Format } from '../parse/parse-document.ts';
import { waitsOf } from './dependencies.ts';
import { commentsOfSteps, withComments } from './step-comments.ts';
import { Draft } from './text/draft.ts';

/** The steps at `paths` as a YAML list with their comments. They wait for each other as they did, and for no other step. */
export function copySteps(text: string, format: Format, paths: Path[]): string {
  const { value } = new Draft(parseDocument(text, format).value ?? null);
  const steps = paths.map((path) => valueAt(value, path));
  const ids = steps.map(idOf);
  const copied = new Set(ids);
  const copies = paths.map((path, index) => {
    const [step, place] = [steps[index], path.at(-1)];
    if (!isObject(step)) return step;
    const all = typeof place === 'number' ? waitsOf(valueAt(value, path.slice(0, -1)) as Json[], place) : [];
    const waits = all.filter((id) => copied.has(id));
    const implied = index === 0 ? waits.length === 0 : waits.length === 1 && waits[0] === ids[index - 1];
    return Object.assign({ id: step.id, type: step.type, after: undefined }, step, {
      after: implied ? undefined : waits,
    });
  });
  // A comment cannot stand inside quotes, so those stay on one line.
  const list = stringify(copies, { lineWidth: 0, doubleQuotedAsJSON: true });
  const places = paths.map((_, index) => [index]);
  return withComments(list, 'yaml', places, commentsOfSteps(text, format, paths));
}
