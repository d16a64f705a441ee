import { isObject, valueAt, type Json, type Path } from '../../model/json.ts';
import { parseDocument, type Format } from '../parse/parse-document.ts';
import { waitsOf } from './dependencies.ts';
import { groupOf, putIn } from './groups.ts';
import { withStepsListed } from './run-step-to-list.ts';
import { scopesOf } from './scopes.ts';
import { inheritSecrets } from './secret-paths.ts';
import { writeSteps } from './write-steps.ts';
import { writtenSteps } from './written-steps.ts';

/** The steps at `paths` as a YAML list, as they are written. They wait for each other as they did, and for no other step. */
export function copySteps(original: string, format: Format, wanted: Path[]): string {
  const { text, relisted } = withStepsListed(original, format, wanted);
  const { value } = parseDocument(text, format);
  const present = wanted.filter((path) => isObject(valueAt(value, relisted(path))));
  const paths = present.map(relisted);
  // The paths of `secretOutputs` are read as they were meant, with a lone `runStep` on its own.
  const meant = (text === original ? value : parseDocument(original, format).value) ?? null;
  const scopes = scopesOf(meant);
  return writeSteps('', 'yaml', true, (draft) => {
    const steps = (draft.track(paths.map((path) => valueAt(value, path)!)) as Json[]).filter(isObject);
    writtenSteps(text, format, paths).forEach((written, index) => draft.written.set(steps[index]!, written));
    present.forEach((path, index) => {
      const scoped = scopes.get(valueAt(meant, path)!);
      if (scoped) inheritSecrets(steps[index]!, scoped);
    });
    const waitsAt = (index: number): string[] =>
      waitsOf(valueAt(value, paths[index]!.slice(0, -1)) as Json[], Number(paths[index]!.at(-1)));
    putIn(draft, [], 0, groupOf(steps, waitsAt), []);
  });
}
