/** OpenCode's rules: `*` and `?` are wildcards, and the last rule that matches decides. */
export const RULES = String.raw`
function matches(pattern, text) {
  const source = pattern.replaceAll('\\', '/').replace(/[.+^$(){}|[\]]/g, '\\$&').replaceAll('*', '.*').replaceAll('?', '.');
  return new RegExp('^' + source + '$', process.platform === 'win32' ? 'si' : 's').test(text.replaceAll('\\', '/'));
}

const actionOf = (rules, permission, text) =>
  rules.findLast((rule) => matches(rule.permission, permission) && matches(rule.pattern, text))?.action;
`;

/** A search prints each file's path, then its lines indented. Those of a file that may not be read unasked are dropped. */
export const CENSOR = String.raw`
function censor(output, reading, worktree) {
  let closed = false;
  return output.split('\n').flatMap((line) => {
    if (line.startsWith('  ') || line === '') return closed ? [] : [line];
    const file = line.slice(0, -1);
    closed = line.endsWith(':') && [file, path.relative(worktree, file)].some((name) => actionOf(reading, 'read', name) !== 'allow');
    return closed ? [line + ' (not shown: this file is closed to agents)'] : [line];
  }).join('\n');
}
`;
