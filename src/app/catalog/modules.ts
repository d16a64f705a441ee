import { parse } from 'node:path';
import { fileProblem, type Loaded } from '../../language/load.ts';
import type { Outline } from '../../language/parse/module-outline.ts';
import type { Consents } from './consents.ts';
import { isInClaudeFolder, scriptIn, type CatalogEntry } from './entry.ts';
import { areUnchanged, neighboursOf, type NamedFile } from './neighbours.ts';
import type { ModuleHost } from './run-module.ts';
import type { Source, SourceFiles } from './source-files.ts';

export interface ModuleOptions extends Omit<ModuleHost, 'signal'> {
  consents: Consents;
  /** Who may have a definition run: nobody, the user who `enabled` it, or whoever has `named` it. */
  policy(): 'never' | 'enabled' | 'named';
  /** A definition that was listed as loading is done. */
  loaded(): void;
}

type Evaluated = Loaded & Pick<CatalogEntry, 'named'>;

const NO_EXPORT = fileProblem('no-export', 'This file has no default export. Add "export default" to its workflow.');

/** The files that are code: scripts, which are only parsed, and definitions. Nothing here runs one without consent. */
export class Modules {
  private readonly outlines = new WeakMap<Source, Outline>();
  private readonly scripts = new WeakMap<Source, Promise<CatalogEntry>>();
  private readonly loads = new Map<string, { stamp: string; done: Promise<Evaluated>; result?: Evaluated }>();
  private readonly closing = new AbortController();
  private readonly sources: SourceFiles;
  private readonly options: ModuleOptions;
  private readonly noting: (loaded: Evaluated) => void;

  constructor(sources: SourceFiles, options: ModuleOptions, noting: (loaded: Evaluated) => void) {
    this.noting = noting;
    this.sources = sources;
    this.options = options;
  }

  /** The files that are meant as definitions or scripts, without helpers. */
  async definitionsAmong(files: readonly string[]): Promise<string[]> {
    const imported = new Set(files.flatMap((file) => this.sources.withImports(file).slice(1)).map(({ file }) => file));
    const outlines = await Promise.all(files.map((file) => this.outline(file)));
    return files.filter((file, index) => {
      const outline = outlines[index];
      if (!outline) return !imported.has(file) && (!isInClaudeFolder(file) || /\.js$/i.test(file));
      if (isScript(file, outline)) return true;
      if (isInClaudeFolder(file)) return false;
      if (imported.has(file)) return outline.exportsDefault && outline.hasSteps;
      return outline.exportsDefault || outline.id !== undefined;
    });
  }

  /** What is known without running the file. */
  async unloaded(file: string): Promise<CatalogEntry> {
    const [source, outline] = [this.sources.read(file), await this.outline(file)];
    const { text } = source;
    const id = outline?.id ?? parse(file).name;
    if (typeof text !== 'string') return { id, file, problems: [text] };
    if (outline && isScript(file, outline)) {
      if (!this.scripts.has(source)) this.scripts.set(source, scriptIn(file, text));
      return this.scripts.get(source)!;
    }
    return outline?.exportsDefault
      ? { id, file, problems: [], module: 'disabled' }
      : { id, file, problems: [NO_EXPORT] };
  }

  /** A script is checked as `text` has it, and a definition as it is saved. */
  async edited(file: string, text: string): Promise<CatalogEntry> {
    if (text === this.sources.read(file).text) return this.listed(file);
    const { outlineOf } = await import('../../language/parse/module-outline.ts');
    const outline = outlineOf(text);
    const isOne = isScript(file, outline) || (!outline.exportsDefault && (await this.unloaded(file)).script);
    return isOne ? scriptIn(file, text) : this.listed(file);
  }

  /** Never waits for the file's code, so that one that hangs holds up no list. */
  async listed(file: string): Promise<CatalogEntry> {
    const found = await this.unloaded(file);
    if (!found.module || this.options.policy() === 'named' || !this.isEnabled(file)) return found;
    const { result } = this.load(file, false);
    return result ? withResult(found, result) : { ...found, module: 'loading' };
  }

  /** `afresh` runs it again, since what it reads may have changed. So does a failure, whose cause may have passed. */
  async named(file: string, afresh = false): Promise<CatalogEntry> {
    const found = await this.unloaded(file);
    if (!found.module || !(this.options.policy() === 'named' || this.isEnabled(file))) return found;
    const last = this.loads.get(file)?.result;
    return withResult(found, await this.load(file, afresh || (last !== undefined && !last.workflow)).done);
  }

  close(): void {
    this.closing.abort();
  }

  /** A pull that changes only a helper changes what runs, so the consent must cover those too. */
  isEnabled(file: string): boolean {
    const allowed = ({ file, text }: Source): boolean =>
      typeof text === 'string' && this.options.consents.has(file, text);
    return this.options.policy() !== 'never' && this.sources.withImports(file).every(allowed);
  }

  private async outline(file: string): Promise<Outline | undefined> {
    const { outlineOf } = await import('../../language/parse/module-outline.ts');
    const source = this.sources.read(file);
    if (typeof source.text === 'string' && !this.outlines.has(source))
      this.outlines.set(source, outlineOf(source.text));
    return this.outlines.get(source);
  }

  /** A consent is given before the code has run, so it cannot cover a prompt whose path the code computes. */
  private withNamed(file: string, loaded: Loaded, named: NamedFile[]): Evaluated {
    if (named.length === 0) return loaded;
    const covered = this.sources.withImports(file).map((source) => source.file);
    const unseen = named.filter((each) => loaded.workflow?.triggers && each.prompt && !covered.includes(each.file));
    const problems = unseen.map(({ name }) =>
      fileProblem(
        'bad-prompt-file',
        `This definition has a trigger, so the path "${name}" must stand whole in its code.`,
      ),
    );
    return { ...loaded, named, problems: [...loaded.problems, ...problems] };
  }

  private load(file: string, afresh: boolean): { done: Promise<Evaluated>; result?: Evaluated } {
    const stamp = this.sources
      .withImports(file)
      .map((source) => source.stamp)
      .join();
    const known = this.loads.get(file);
    if (known?.stamp === stamp && !afresh && areUnchanged(known.result?.named)) return known;
    const neighbours = neighboursOf(file, { root: this.options.root, sources: this.sources });
    const host = { ...this.options, signal: this.closing.signal };
    const done = import('./run-module.ts')
      .then(({ runModule }) => runModule(file, host, neighbours))
      .then((loaded) => this.withNamed(file, loaded, neighbours.named))
      .catch((error: unknown): Evaluated => ({ problems: [fileProblem('module-failed', String(error))] }))
      .then((result) => {
        load.result = result;
        this.noting(result);
        this.options.loaded();
        return result;
      });
    const load = {
      stamp,
      done,
      result: known?.stamp === stamp && areUnchanged(known.result?.named) ? known.result : undefined,
    };
    this.loads.set(file, load);
    return load;
  }
}

function isScript(file: string, { exportsMeta }: Outline): boolean {
  return exportsMeta && /\.js$/i.test(file);
}

function withResult(found: CatalogEntry, result: Evaluated): CatalogEntry {
  return { ...found, ...result, module: 'loaded' };
}
