import { namesInPath } from './paths.ts';

/** A path in brackets need not match, so it suits one that Baton infers. */
export const inferredPath = (names: string[]): string => names.map((name) => `["${name}"]`).join('');

/** What a path of a container's `secretOutputs` names in one pass of its body, or undefined if it leads elsewhere. */
export function namesInPass([first = '*', ...rest]: string[], output: string, index?: number): string[] | undefined {
  if (first !== '*' && first !== output) return undefined;
  // A path may leave out the place in a list, and then means each.
  if (!/^(\d+|\*)$/.test(rest[0] ?? '')) return rest;
  return index === undefined || rest[0] === '*' || Number(rest[0]) === index ? rest.slice(1) : undefined;
}

/** What a path into steps by their ids names in the outputs of one of them. No names are all of them. */
export function namesInStep([first = '*', ...rest]: string[], id: string): string[] | undefined {
  return first === '*' || first === id || first.toLowerCase() === id ? rest : undefined;
}

/**
 * The steps, each with what the `secretOutputs` of the step around them name in it. A secret is then masked from the
 * first line of its log, and not only once the outer step has ended.
 */
export function withOuterSecrets<Inner extends { id: string; secretOutputs?: string[] }>(
  steps: Inner[],
  paths: string[] | undefined,
  namesIn: (names: string[], id: string) => string[] | undefined,
): Inner[] {
  if (!paths) return steps;
  return steps.map((step) => {
    const handed = paths.flatMap((path) => {
      const names = namesIn(namesInPath(path), step.id);
      return names ? inferredPath(names) || '*' : [];
    });
    return handed.length > 0 ? { ...step, secretOutputs: [...(step.secretOutputs ?? []), ...handed] } : step;
  });
}
