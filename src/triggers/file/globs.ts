import picomatch from 'picomatch';

/** A trigger's patterns. Paths are from the workspace, with forward slashes. */
export interface Globs {
  matches(file: string): boolean;
  /** Whether a match may lie in a folder, at any depth. */
  reaches(folder: string): boolean;
  /** For each pattern, the deepest folder that holds all its matches. */
  bases: string[];
}

const isExclusion = (pattern: string): boolean => /^!(?!\()/.test(pattern);
const segments = (path: string): string[] => (path ? path.split('/') : []);
/** A plain name may be a folder's, and then stands for all that is in it. */
const withContents = (pattern: string): string[] =>
  picomatch.scan(pattern).isGlob ? [pattern] : [pattern, `${pattern}/**`];
const matcher = (patterns: string[]): ((path: string) => boolean) => picomatch(patterns, { dot: true });

export function compileGlobs(patterns: string[]): Globs {
  const wanted = patterns.filter((pattern) => !isExclusion(pattern)).flatMap(withContents);
  const unwanted = patterns.filter(isExclusion).flatMap((pattern) => withContents(pattern.slice(1)));
  const [includes, excludes] = [matcher(wanted), matcher(unwanted)];
  const excludesWhole = matcher(unwanted.filter((pattern) => pattern.endsWith('/**')));
  const scopes = wanted.map((pattern) => {
    const { base, isGlob } = picomatch.scan(pattern);
    const depth = pattern.includes('**') ? Infinity : segments(pattern).length - 1;
    return { base: isGlob ? segments(base) : segments(base).slice(0, -1), depth };
  });
  return {
    matches: (file) => includes(file) && !excludes(file),
    reaches(folder) {
      const names = segments(folder);
      const leadsTo = ({ base, depth }: (typeof scopes)[number]): boolean =>
        names.length <= depth && base.every((name, index) => name === (names[index] ?? name));
      return scopes.some(leadsTo) && !excludesWhole(folder);
    },
    bases: scopes.map(({ base }) => base.join('/')),
  };
}
