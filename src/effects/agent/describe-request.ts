import { isAbsolute, relative, resolve } from 'node:path';
import type { PermissionRequest } from '../../agents/backend.ts';
import { showHiddenCharacters } from '../../views/show-hidden-characters.ts';
import { isInside } from '../../system/paths.ts';

/** A request as a person reads it, beside what a grant of it covers, so that the two cannot part ways. */
export interface Described {
  /** Follows "asks to". */
  wish: string;
  /** For the log and the step's `denied`. */
  what: string;
  diff?: string;
  covers: string;
  /** A later request is allowed unasked only where it has none but granted ones. */
  grants: string[];
}

const SHELLS = ['bash', 'shell'];
const FILE_HEADER = /^Index: (.*)\n=+\n--- .*\n\+\+\+ .*\n/gm;

const grant = (...parts: unknown[]): string => JSON.stringify(parts);
/** A line break in a name would pass for the start of the command. */
const inLine = (text: string): string => text.replaceAll('\n', '\\n');

function describe({ permission, patterns, command, edit, call }: PermissionRequest, directory: string): Described {
  const nameOf = (file: string): string =>
    isAbsolute(file) && isInside(directory, file) ? relative(directory, file) : file;
  const listed = inLine(patterns.join(', '));
  const named = `${permission}: ${listed}`;
  if (command) {
    const folder = resolve(directory, command.folder);
    const isRun = SHELLS.includes(permission);
    return {
      wish: `${isRun ? '' : `use ${named}, to `}run this in ${inLine(folder)}:\n${command.text}`,
      what: isRun ? `${permission}: ${command.text}` : named,
      covers: 'this same command in this folder',
      grants: [grant(permission, patterns, folder, command.text)],
    };
  }
  if (edit) {
    const names = inLine(edit.files.map(nameOf).join(', '));
    const header = (_: string, file: string): string => (edit.files.length > 1 ? `Index: ${nameOf(file)}\n` : '');
    return {
      wish: `edit ${names}, in ${inLine(directory)}`,
      what: `${permission}: ${names}`,
      diff: edit.diff.replace(FILE_HEADER, header),
      covers: `every later edit of ${names}`,
      grants: edit.files.map((file) => grant(permission, resolve(directory, file))),
    };
  }
  const wish = `use ${named}${call ? `\n${call.tool} ${JSON.stringify(call.args, undefined, 2)}` : ''}`;
  // These patterns do not say what would be done, so only the call does.
  if (call && (SHELLS.includes(permission) || patterns.every((pattern) => pattern === '*')))
    return { wish, what: named, covers: 'this same call', grants: [grant(permission, patterns, call)] };
  return {
    wish,
    what: named,
    covers: `every later ${call?.tool ?? permission} of ${listed}`,
    grants: (patterns.length > 0 ? patterns : ['']).map((pattern) => grant(permission, call?.tool, pattern)),
  };
}

/** `directory` is where the session works. */
export function describeRequest(request: PermissionRequest, directory: string): Described {
  const { wish, diff, covers, ...rest } = describe(request, directory);
  return {
    ...rest,
    wish: showHiddenCharacters(wish),
    covers: showHiddenCharacters(covers),
    diff: diff && showHiddenCharacters(diff),
  };
}
