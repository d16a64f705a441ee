// Runs in OpenCode, beside each plugin. In its permission rules `*` and `?` are wildcards, and the last match decides.
import path from 'node:path';

export function matches(pattern, text) {
  const source = pattern
    .replaceAll('\\', '/')
    .replace(/[.+^$(){}|[\]]/g, '\\$&')
    .replaceAll('*', '.*')
    .replaceAll('?', '.');
  return new RegExp('^' + source + '$', process.platform === 'win32' ? 'si' : 's').test(text.replaceAll('\\', '/'));
}

export const actionOf = (rules, permission, text) =>
  rules.findLast((rule) => matches(rule.permission, permission) && matches(rule.pattern, text))?.action;

/** A search prints each file's path, then its lines indented. This drops those of a file that may not be read unasked. */
export function redactSearch(output, reading, worktree) {
  let hidden = false;
  return output
    .split('\n')
    .flatMap((line) => {
      if (line.startsWith('  ') || line === '') return hidden ? [] : [line];
      const file = line.slice(0, -1);
      hidden =
        line.endsWith(':') &&
        [file, path.relative(worktree, file)].some((name) => actionOf(reading, 'read', name) !== 'allow');
      return hidden ? [line + ' (not shown: this file is closed to agents)'] : [line];
    })
    .join('\n');
}
