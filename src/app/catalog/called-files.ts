import { dirname, isAbsolute, resolve } from 'node:path';
import { isModule } from '../../language/parse/parse-document.ts';
import { BatonError } from '../../model/errors.ts';
import type { Workflow } from '../../model/workflow/workflow.ts';
import { statsOf } from '../../system/paths.ts';
import type { Consents } from './consents.ts';
import type { CatalogEntry } from './entry.ts';
import type { Modules } from './modules.ts';
import { isWorkflowPath, promptSources } from './neighbours.ts';
import type { PreparationFile } from './preparation.ts';
import { namesCalledBy, ownSteps, reachableSteps, type Walk } from './reach.ts';
import type { Source, SourceFiles } from './source-files.ts';

/** None of these runs code. */
export interface CalledFilesParts {
  root: string;
  consents: Consents;
  sources: SourceFiles;
  modules: Modules;
  preparationFile: PreparationFile;
  files(): Promise<string[]>;
  read(file: string): Promise<CatalogEntry>;
  parsed(file: string, text: string): Promise<CatalogEntry>;
  /** With `files`, it looks only in those. */
  byId(id: string, files?: string[]): Promise<CatalogEntry | undefined>;
}

/** The files that have an id, as a list has just found them. It spares a search of all files for each name. */
export type FilesOf = (id: string) => string[];

const anyStep: Walk['follows'] = () => true;

/** The loops that a workflow names are read whenever it is. */
const isLoop: Walk['follows'] = ({ type }) => type === 'loop';

/** A text without this need not be parsed for the files that it names. */
const NAMES_A_NEIGHBOUR = /promptFile|\.(ya?ml|jsonc?)\b/i;

const isScriptPath = (name: string): boolean => /\.js$/i.test(name);

/** Whatever in a text could be a workflow's path, quoted or not. */
function pathsIn(text: string): string[] {
  const words = [/["'`\n]/, /[\s"'`,[\]{}]/, /:\s|[\r\n]/].flatMap((gap) => text.split(gap));
  return words.map((word) => word.trim()).filter((word) => isScriptPath(word) || isWorkflowPath(word));
}

/** Limits a consent to the files that the user saw: a workflow may not call one that has changed or appeared since. */
export class CalledFiles {
  private readonly parts: CalledFilesParts;

  constructor(parts: CalledFilesParts) {
    this.parts = parts;
  }

  /** All that a run could call as things stand, since a name may be computed, or be in code that has not run yet. */
  async present(caller: string, unsaved?: string): Promise<Source[]> {
    const { root, sources } = this.parts;
    const files = new Set([...(await this.parts.files()), ...sources.withImports(caller).map(({ file }) => file)]);
    for (const file of files) {
      const text = (file === caller ? unsaved : undefined) ?? sources.read(file).text;
      if (typeof text !== 'string') continue;
      if (NAMES_A_NEIGHBOUR.test(text))
        for (const { file: path } of (await this.parts.parsed(file, text)).named ?? [])
          if (statsOf(path)?.isFile() && !isModule(path)) files.add(path);
      for (const name of pathsIn(text)) {
        for (const path of new Set([root, dirname(file)].map((folder) => resolve(folder, name))))
          if (statsOf(path)?.isFile() && (!isScriptPath(path) || (await this.parts.read(path)).script)) files.add(path);
      }
    }
    return [...files, this.parts.preparationFile.path].map((file) => sources.read(file));
  }

  /** Whether a workflow's own prompts are as they were when its file was enabled. */
  mayRead({ file, named }: CatalogEntry): boolean {
    const prompts = promptSources(named);
    const mayCall = prompts.length > 0 && this.parts.consents.mayCall(file);
    return mayCall ? prompts.every(mayCall) : prompts.length === 0;
  }

  /** Whether all that the workflow names, at any depth, is as it was when its file was enabled. */
  async areCovered(caller: string, workflow: Workflow, filesOf?: FilesOf): Promise<boolean> {
    const { preparationFile } = this.parts;
    const own = await ownSteps(workflow);
    if (!preparationFile.isCovered(caller, own)) return false;
    const callers = own.filter(({ calls }) => calls.length > 0);
    if (callers.length === 0) return true;
    const mayCall = this.parts.consents.mayCall(caller);
    const reached = await this.reached(namesCalledBy(callers), anyStep, filesOf);
    for (const { workflow: other } of reached)
      if (other && !preparationFile.isCovered(caller, await ownSteps(other))) return false;
    const called = this.sourcesOf(reached);
    return mayCall
      ? called.every(mayCall)
      : called.length === 0 && callers.every(({ calls }) => !calls.includes(undefined));
  }

  /** The first file that loading `name` reads and the caller's consent does not cover. */
  async uncovered(caller: string, name: string): Promise<string | undefined> {
    const mayCall = this.parts.consents.mayCall(caller);
    // Only a run from before calls were recorded can have started without a record.
    return mayCall && this.sourcesOf(await this.reached([name], isLoop)).find((each) => !mayCall(each))?.file;
  }

  /** The files that a workflow calls after an edit, and did not before. */
  async added(before: CatalogEntry, after: CatalogEntry): Promise<Source[]> {
    if (!before.workflow || !after.workflow) return [];
    const known = namesCalledBy(await ownSteps(before.workflow));
    const names = namesCalledBy(await ownSteps(after.workflow)).filter((name) => !known.includes(name));
    const read = promptSources(before.named).map(({ file }) => file);
    const prompts = promptSources(after.named).filter(({ file }) => !read.includes(file));
    return [...prompts, ...this.sourcesOf(await this.reached(names, anyStep))];
  }

  /** Throws where loading `name` would run code that the user has not enabled. */
  async requireEnabled(name: string): Promise<void> {
    for (const { id, file, module } of await this.reached([name], isLoop))
      if (module && !this.parts.modules.isEnabled(file))
        throw new BatonError(
          'not-enabled',
          `${file} is code that you have not enabled, so no script or triggered run can call it. Enable it in the Workflows view, or with "baton enable ${id}".`,
        );
  }

  /** A definition in code has a consent of its own, and a built-in loop has no file. */
  private sourcesOf(all: CatalogEntry[]): Source[] {
    return all.flatMap(({ file, module, named }) =>
      module || file === '' ? [] : [this.parts.sources.read(file), ...promptSources(named)],
    );
  }

  private async reached(names: string[], follows: Walk['follows'], filesOf?: FilesOf): Promise<CatalogEntry[]> {
    const all: CatalogEntry[] = [];
    const load: Walk['load'] = async (name) => {
      const found = await this.locate(name, filesOf);
      if (found) all.push(found);
      return (found?.module ? await this.parts.modules.listed(found.file) : found)?.workflow;
    };
    await reachableSteps(names, { load, follows });
    return all;
  }

  private async locate(name: string, filesOf?: FilesOf): Promise<CatalogEntry | undefined> {
    const path = resolve(this.parts.root, name);
    const isPath = isAbsolute(name) || isWorkflowPath(name);
    const atPath = (isPath || isScriptPath(name)) && statsOf(path) && (await this.parts.read(path));
    // No path leads to a definition in code.
    return atPath && (atPath.script || (isPath && !atPath.module)) ? atPath : this.parts.byId(name, filesOf?.(name));
  }
}
