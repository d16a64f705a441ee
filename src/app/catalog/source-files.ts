import { readFileSync, type Stats } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { fileProblem, TOO_LARGE } from '../../language/load.ts';
import { codeOf, messageOf, type Problem } from '../../model/errors.ts';
import { limits } from '../../model/limits.ts';
import { statsOf } from '../../system/paths.ts';

const RELATIVE_IMPORT = /\b(?:from|import|require)\s*\(?\s*["'`](\.\.?(?:\/[^"'`\n]*)?)["'`]/g;
const PROMPT_NAME = /["'`]([^"'`\n]+\.(?:md|txt))["'`]/gi;
const ENDINGS = ['.js', '.mjs', '.cjs', '.ts', '.tsx', '.mts', '.cts', '.json'];

export function stampOf(stats: Stats | undefined): string {
  return `${stats?.ino} ${stats?.size} ${stats?.ctimeMs}`;
}

function readText(file: string, stats: Stats | undefined): string | Problem {
  if (!stats?.isFile()) return fileProblem('unreadable', stats ? 'This is not a file.' : 'There is no such file.');
  if (stats.size > limits.fileBytes) return TOO_LARGE;
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(file));
  } catch (error) {
    const encoding = codeOf(error) === 'ERR_ENCODING_INVALID_ENCODED_DATA';
    const message = encoding ? 'This file is not UTF-8 text. Save it as UTF-8.' : `${messageOf(error)}.`;
    return fileProblem('unreadable', message);
  }
}

/** One state of a file. It is the same object for as long as the file does not change. */
export interface Source {
  file: string;
  stamp: string;
  text: string | Problem;
}

export class SourceFiles {
  private readonly cache = new Map<string, Source>();

  read(file: string): Source {
    const stats = statsOf(file);
    const stamp = stampOf(stats);
    let source = this.cache.get(file);
    if (source?.stamp !== stamp) this.cache.set(file, (source = { file, stamp, text: readText(file, stats) }));
    return source;
  }

  /** A module, and then every file that its relative imports could mean, at any depth, and the prompts that they name. */
  withImports(file: string): Source[] {
    const files = new Set([file]);
    for (const importer of files) {
      const { text } = this.read(importer);
      for (const [, name] of typeof text === 'string' ? text.matchAll(RELATIVE_IMPORT) : []) {
        const path = resolve(dirname(importer), name!);
        const guesses = ENDINGS.flatMap((ending) => [path + ending, resolve(path, `index${ending}`)]);
        for (const guess of [path, path.replace(/js$/, 'ts'), ...guesses])
          if (statsOf(guess)?.isFile()) files.add(guess);
      }
    }
    const code = [...files].map((each) => this.read(each));
    const prompts = code
      .flatMap(({ text }) =>
        typeof text === 'string' && text.includes('promptFile') ? [...text.matchAll(PROMPT_NAME)] : [],
      )
      .map(([, name]) => resolve(dirname(file), name!))
      .filter((path) => statsOf(path)?.isFile());
    return [...code, ...prompts.map((path) => this.read(path))];
  }
}
