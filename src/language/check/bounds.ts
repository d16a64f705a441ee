import { isObject, isScalar, type Json, type Path } from '../../model/json.ts';
import { limits } from '../../model/limits.ts';
import { TOO_DEEP, TOO_EXPANDED } from '../parse/source-document.ts';
import type { Finding } from './findings.ts';

const STEP_LISTS = new Set<string | number | undefined>(['steps', 'onFailure', 'finally', 'onWait', 'runSteps']);

/** YAML reads a bare `{{x}}` as a map whose one key is a map. */
function isBarePlaceholder(value: Json): boolean {
  const entries = isObject(value) ? Object.entries(value) : [];
  return entries.length === 1 && entries[0]![1] === null && /^\{.*\}$/s.test(entries[0]![0]);
}

/**
 * The first reason not to look further into a definition. It gives up as soon as a limit is passed, so that aliases
 * that would expand without end cost no more than a file at the limit.
 */
export function checkBounds(definition: Json): Finding | undefined {
  const path: Path = [];
  let [size, steps] = [0, 0];
  const refuse = (code: string, message: string): Finding => ({ code, message, path: [...path] });

  function visit(value: Json, stepDepth: number, dataDepth: number): Finding | undefined {
    size += typeof value === 'string' ? value.length + 1 : 1;
    if (size > limits.fileBytes) return { ...TOO_EXPANDED, path: [...path] };
    if (typeof value === 'number' && !Number.isFinite(value))
      return refuse('bad-value', 'JSON cannot hold this number. Put it in quotes if it is text.');
    if (isScalar(value)) return undefined;
    if (isBarePlaceholder(value))
      return refuse('bare-placeholder', 'YAML reads a value that starts with {{ as a map. Put the value in quotes.');
    const isStep = path.at(-1) === 'runStep' || (typeof path.at(-1) === 'number' && STEP_LISTS.has(path.at(-2)));
    if (isStep) [stepDepth, dataDepth] = [stepDepth + 1, 0];
    if (isStep && ++steps > limits.stepsInFile)
      return refuse(
        'too-many-steps',
        `A file holds at most ${limits.stepsInFile.toLocaleString('en')} steps. Use an iterator.`,
      );
    if (Math.max(stepDepth, dataDepth) > limits.nesting) return { ...TOO_DEEP, path: [...path] };
    for (const [name, item] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
      path.push(name);
      if (typeof name === 'string') size += name.length;
      const finding = visit(item, stepDepth, dataDepth + 1);
      if (finding) return finding;
      path.pop();
    }
    return undefined;
  }
  return visit(definition, 0, 0);
}
