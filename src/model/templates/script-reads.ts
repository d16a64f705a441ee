const NAME = /\s*(?:\??\.\s*([\p{IDC}$]+)(?![\p{IDC}$\\]|\s*\()|(?:\?\.)?\[\s*(['"`])([^'"`\\$]*)\2\s*\])/uy;
const MAP_KEY = /[{,]\s*$/;

/**
 * The members of a variable that JavaScript text reads by name, as in `steps.build` and `steps['run-tests']`.
 * Undefined where it uses the variable in any other way, and so may read them all.
 */
export function namesRead(script: string, variable: 'steps' | 'inputs' | 'previous'): string[] | undefined {
  const names: string[] = [];
  for (const { index } of script.matchAll(new RegExp(`(?<![\\w$]|[^.]\\.)${variable}(?![\\w$])`, 'g'))) {
    const end = index + variable.length;
    NAME.lastIndex = end;
    const match = NAME.exec(script);
    if (match) names.push(match[1] ?? match[3]!);
    else if (script[end] !== ':' || !MAP_KEY.test(script.slice(Math.max(0, index - 80), index))) return undefined;
  }
  return names;
}
