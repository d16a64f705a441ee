import { readdirSync } from 'node:fs';
import { basename, dirname, isAbsolute, relative, resolve, sep, win32 } from 'node:path';
import type { Neighbours } from '../../language/lower/neighbours.ts';
import { formatOf, isModule } from '../../language/parse/parse-document.ts';
import { nearest } from '../../model/errors.ts';
import { isPromptName } from '../../model/workflow/prompt-files.ts';
import { isInside, realPath, statsOf } from '../../system/paths.ts';
import { stampOf, type Source, type SourceFiles } from './source-files.ts';

/** A file that a workflow names by a path from its own, as it stood when the workflow was read. */
export interface NamedFile {
  name: string;
  file: string;
  stamp: string;
  /** Only for a prompt that could be read. Its `text` is the same whatever the file's line ends are. */
  prompt?: { source: Source; text: string };
}

export interface Surroundings {
  root: string;
  sources: SourceFiles;
  /** Texts to take in the place of prompt files', by their absolute paths. */
  unsaved?: Record<string, string>;
}

export const areUnchanged = (files: readonly NamedFile[] = []): boolean =>
  files.every(({ file, stamp }) => stampOf(statsOf(file)) === stamp);

export const promptSources = (files: readonly NamedFile[] = []): Source[] =>
  files.flatMap(({ prompt }) => prompt?.source ?? []);

/** A YAML or JSON file by its path, which in a checked workflow starts at the workspace. */
export const isWorkflowPath = (name: string): boolean => formatOf(name) !== undefined && /[\\/]/.test(name);

const slashed = (path: string): string => path.replaceAll('\\', '/');

function missing(name: string, file: string): string {
  const others = statsOf(dirname(file))?.isDirectory() ? readdirSync(dirname(file)).filter(isPromptName) : [];
  const near = nearest(basename(file), others);
  const hint = near ? `Did you mean "${slashed(name).replace(/[^/]*$/, () => near)}"?` : 'Create it, or mend the path.';
  return `There is no file ${file}. ${hint}`;
}

/** A prompt goes to the model's provider, so neither `..` nor a link may lead to a private file or to a file of keys. */
function refusalOf(name: string, file: string, owner: string, root: string): string | undefined {
  if (name.includes('{{')) return '"promptFile" is read before the run, so it takes no {{ }}. Write the path out.';
  if (win32.isAbsolute(name)) return '"promptFile" is a path from the folder of this file, such as prompts/review.md.';
  if (!isPromptName(name)) return "A prompt's file ends in .md or .txt.";
  const exists = statsOf(file) !== undefined;
  const real = exists ? realPath(file) : file;
  const own = [root, dirname(owner)];
  const folders = exists ? [...own.map((folder) => realPath(folder)), dirname(realPath(owner))] : own;
  if (!folders.some((folder) => isInside(folder, real)))
    return `"${name}" leads out of the workspace and of this workflow's folder. Move the prompt into one of them.`;
  if (!exists) return missing(name, file);
  return isPromptName(real) ? undefined : `"${name}" is a link to a file that does not end in .md or .txt.`;
}

/** `named` grows as the workflow in `owner` is checked. */
export function neighboursOf(
  owner: string,
  { root, sources, unsaved }: Surroundings,
): Neighbours & { named: NamedFile[] } {
  const named: NamedFile[] = [];
  function note(name: string): NamedFile {
    const file = resolve(dirname(owner), slashed(name));
    const known = named.find((each) => each.name === name);
    return known ?? named[named.push({ name, file, stamp: stampOf(statsOf(file)) }) - 1]!;
  }
  /** A path within the workspace still holds when that is moved, or checked out elsewhere. */
  const fromRoot = (path: string): string =>
    isInside(root, path) ? ['.', ...relative(root, path).split(sep).filter(Boolean)].join('/') : path;

  return {
    named,
    prompt(name) {
      const noted = note(name);
      const { file } = noted;
      const refusal = refusalOf(name, file, owner, root);
      if (refusal) return refusal;
      const source = sources.read(file);
      const written = unsaved?.[file] ?? source.text;
      if (typeof written !== 'string')
        return `${file} cannot be read. ${written.code === 'too-large' ? 'It is too large for a prompt.' : written.message}`;
      const text = written.replace(/\r\n?/g, '\n');
      noted.prompt = { source, text };
      return text.trim() === '' ? `${file} is empty. Write the prompt in it.` : { file, text };
    },
    workflow(name) {
      if (isAbsolute(name) || !(formatOf(name) || isModule(name))) return name;
      if (name.includes('{{'))
        return formatOf(name) && !name.startsWith('{{') ? `${fromRoot(dirname(owner))}/${name}` : name;
      const { file } = note(name);
      // A script's path from the workspace comes first, and an id may end as a file's name does.
      const isBeside = isModule(name)
        ? !statsOf(resolve(root, name)) && statsOf(file)
        : isWorkflowPath(name) || statsOf(file);
      return isBeside ? fromRoot(file) : name;
    },
  };
}
