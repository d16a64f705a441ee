import { readdirSync } from 'node:fs';
import { isAbsolute, parse, resolve, sep } from 'node:path';
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { formatOf, isModule } from '../../language/parse/parse-document.ts';
import { BatonError, formatProblem, isError, isForeign, offer } from '../../model/errors.ts';
import { workflowIdOfLoop } from '../../model/steps/loop.ts';
import { loopIdOfFile } from '../../model/workflow/loop-file.ts';
import { hasLoop, type Workflow } from '../../model/workflow/workflow.ts';
import { resolveFolder, statsOf } from '../../system/paths.ts';
import type * as Builtins from '../loops/builtin.ts';
import { CalledFiles, type FilesOf } from './called-files.ts';
import type { Consents } from './consents.ts';
import { foundIn, groupedById, isInClaudeFolder, withClashes, withFindings, type CatalogEntry } from './entry.ts';
import { ListingCache } from './listing-cache.ts';
import { Modules, type ModuleOptions } from './modules.ts';
import { areUnchanged, isWorkflowPath, type Surroundings } from './neighbours.ts';
import { PreparationFile } from './preparation.ts';
import { SourceFiles, type Source } from './source-files.ts';
import { unknownWorkflows } from './unknown-workflows.ts';

const FILES_BETWEEN_YIELDS = 10;

const builtins = (): Promise<typeof Builtins> => import('../loops/builtin.ts');
const loopIdIn = (workflowId: string): string | undefined => /^loop-(.+)/.exec(workflowId)?.[1];

/** The workflow files of one workspace. A file is read again only when it has changed. */
export class Catalog {
  readonly folders: string[];
  readonly modules: Modules;
  readonly calledFiles: CalledFiles;
  readonly preparationFile: PreparationFile;
  /** The files that workflows have named by paths from their own. */
  readonly beside = new Set<string>();
  /** Is called when `beside` has grown. */
  onBeside?: () => void;
  private readonly root: string;
  private readonly consents: Consents;
  private readonly cache: ListingCache;
  private readonly sources = new SourceFiles();
  private readonly parsed = new WeakMap<Source, Promise<CatalogEntry>>();

  constructor(folders: readonly string[], options: ModuleOptions, cache = new ListingCache()) {
    this.folders = [...new Set(folders.map((folder) => resolveFolder(folder, options.root, options.env)))];
    [this.root, this.consents, this.cache] = [options.root, options.consents, cache];
    this.modules = new Modules(this.sources, options, (found) => this.noting(found));
    this.preparationFile = new PreparationFile({ root: this.root, sources: this.sources, consents: this.consents });
    this.calledFiles = new CalledFiles({
      preparationFile: this.preparationFile,
      ...{ root: this.root, consents: this.consents, sources: this.sources, modules: this.modules },
      files: () => this.files(),
      read: (file) => this.read(file),
      parsed: (file, text) => (text === this.sources.read(file).text ? this.read(file) : this.parse(file, text)),
      byId: (id, files) => this.find(id, files),
    });
  }

  async all(): Promise<CatalogEntry[]> {
    const files = await this.files();
    let count = 0;
    const parse = async (file: string): Promise<CatalogEntry> => {
      if (isModule(file)) return this.modules.listed(file);
      // Parsing hundreds of files in one go would hold up runs and every other call.
      if (!this.parsed.has(this.sources.read(file)) && ++count % FILES_BETWEEN_YIELDS === 0) await yieldToEventLoop();
      return this.read(file);
    };
    const all = await this.cache.list(files, parse);
    const byId = groupedById(all);
    return Promise.all(all.map((found) => this.linked(withClashes(found, byId.get(found.id) ?? []))));
  }

  /** For people to read. Triggers go by `all`, so that one whose workflow calls a missing one still fires, and says so. */
  async allWithCalls(): Promise<CatalogEntry[]> {
    const all = await this.all();
    const byId = groupedById(all);
    return Promise.all(all.map((found) => this.withCalls(found, byId)));
  }

  /** The loops that run by their ids: the user's, and then the built-in ones that those leave. */
  async loops(): Promise<CatalogEntry[]> {
    const { builtinLoop, builtinLoopIds } = await builtins();
    const own = (await this.all()).filter(({ workflow, problems }) => workflow?.loop && problems[0]?.code !== 'hidden');
    const left = builtinLoopIds.filter((id) => !own.some((found) => found.id === workflowIdOfLoop(id)));
    return [...own, ...(await Promise.all(left.map(async (id) => this.linked((await builtinLoop(id))!))))];
  }

  async check(file: string, text?: string, unsaved?: Surroundings['unsaved']): Promise<CatalogEntry> {
    if (file === this.preparationFile.path)
      return { file, id: 'worktree', problems: await this.preparationFile.problems(text) };
    return this.withCalls(await this.linked(await this.checkAlone(file, text, unsaved)));
  }

  private async checkAlone(file: string, text?: string, unsaved?: Surroundings['unsaved']): Promise<CatalogEntry> {
    if (unsaved && !isModule(file))
      return this.amongRivals(await this.parse(file, text ?? this.sources.read(file).text, unsaved));
    if (isModule(file) && text !== undefined) return this.amongRivals(await this.modules.edited(file, text));
    if (text === this.sources.read(file).text) return this.amongRivals(await this.read(file));
    return this.amongRivals(await (text === undefined ? this.named(file, false) : this.parse(file, text)));
  }

  /** A workflow that can run, by id or absolute path. `afresh` has a module's code run again. */
  async get(name: string, afresh = false): Promise<{ workflow: Workflow; file: string }> {
    const found = await (isAbsolute(name) ? this.named(name, afresh) : this.byId(name, afresh));
    const { workflow, file, problems, module } = await this.linked(found ?? (await this.refuse(name)));
    const errors = workflow ? problems.filter(isError) : problems;
    if (workflow && errors.length === 0) return { workflow, file };
    if (module === 'disabled' && !errors.some(isError))
      throw new BatonError(
        'not-enabled',
        `${file} is code that you have not enabled. Enable it in the Workflows view.`,
      );
    throw new BatonError('invalid-workflow', errors.map((problem) => formatProblem(file, problem)).join('\n'));
  }

  /** What a step or a script names: an id, or a path from the workspace. No path leads to code that would run. */
  async nested(name: string): Promise<Workflow> {
    if (isWorkflowPath(name)) return (await this.get(resolve(this.root, name))).workflow;
    if (!isModule(name)) return (await this.get(name)).workflow;
    const file = resolve(this.root, name);
    if ((await this.read(file)).script) return (await this.get(file)).workflow;
    if (!statsOf(file) && !/[\\/]/.test(name)) return (await this.get(name)).workflow;
    const { text } = this.sources.read(file);
    const why =
      typeof text === 'string'
        ? 'It is no .js file that exports "meta". Name any other workflow by its id.'
        : text.message;
    throw new BatonError('unknown-workflow', `Cannot run the script ${file}. ${why}`);
  }

  /** Records this user's consent to a file, and to what it may call, as they are now. */
  async enable(file: string): Promise<void> {
    const own = this.consentCovers(file);
    this.consents.letCall(file, await this.calledFiles.present(file));
    for (const { file: each, text } of own) if (typeof text === 'string') this.consents.give(each, text);
  }

  /** Whether the consent is to the very text that `found` was read from. */
  async isEnabled({ file, workflow, module }: CatalogEntry, filesOf?: FilesOf): Promise<boolean> {
    const [{ text }, now] = [this.sources.read(file), await this.read(file)];
    const own = module
      ? this.modules.isEnabled(file)
      : now.workflow === workflow && typeof text === 'string' && this.consents.has(file, text);
    if (own && workflow?.triggers) this.noting({ named: [{ file: this.preparationFile.path }] });
    return own && this.calledFiles.mayRead(now) && (!workflow || this.calledFiles.areCovered(file, workflow, filesOf));
  }

  private consentCovers(file: string): Source[] {
    return isModule(file) ? this.sources.withImports(file) : [this.sources.read(file)];
  }

  private async linked(found: CatalogEntry): Promise<CatalogEntry> {
    const isSound = found.workflow && !found.problems.some(isError);
    if (!isSound || !hasLoop(found.workflow!)) return found;
    return (await import('../loops/extends.ts')).withLoopLinks(found, {
      find: (id) => this.byId(workflowIdOfLoop(id), false),
      builtin: async (id) => (await builtins()).builtinLoop(id),
      ids: async () => [...new Set((await this.ids()).flatMap((id) => loopIdIn(id) ?? []))],
    });
  }

  /** Only for lists and checks. A run has its calls checked as it starts, with their inputs. */
  private async withCalls(found: CatalogEntry, listed?: ReadonlyMap<string, unknown>): Promise<CatalogEntry> {
    const findings = await unknownWorkflows(found, {
      has: async (id) => listed?.has(id) === true || (await this.find(id)) !== undefined,
      ids: () => this.ids(),
      root: this.root,
    });
    if (findings.length === 0) return found;
    // An entry from the listing cache has lost its text.
    return withFindings({ ...found, place: found.place ?? (await this.read(found.file)).place }, findings);
  }

  /** Runs no code, so a definition in code comes back unloaded. */
  private async find(id: string, among?: string[]): Promise<CatalogEntry | undefined> {
    const files = among ?? (await this.files());
    let rivals = await this.withId(id, this.mayDefine(id, files));
    if (rivals.length === 0) rivals = await this.withId(id, files);
    if (rivals[0]) return withClashes(rivals[0], rivals);
    const loop = loopIdIn(id);
    return loop === undefined ? undefined : (await builtins()).builtinLoop(loop);
  }

  /** Runs a definition in code, unless its id clashes with another's. */
  private async byId(id: string, afresh: boolean): Promise<CatalogEntry | undefined> {
    const found = await this.find(id);
    const clashes = found?.problems.some(({ code }) => code === 'duplicate-id');
    return found?.module && !clashes ? this.named(found.file, afresh) : found;
  }

  private async ids(withBuiltins = true): Promise<string[]> {
    const all = await Promise.all((await this.files()).map((file) => this.read(file)));
    const own = all.flatMap((found) => (isForeign(found) ? [] : found.id));
    return withBuiltins ? [...own, ...(await builtins()).builtinLoopIds.map(workflowIdOfLoop)] : own;
  }

  private async refuse(id: string): Promise<never> {
    const meant = (await this.ids()).includes(workflowIdOfLoop(id)) ? workflowIdOfLoop(id) : id;
    const hint = offer(meant, await this.ids(/^loop/i.test(meant))) || ` Workflows go in ${this.folders[0]}.`;
    throw new BatonError('unknown-workflow', `There is no workflow "${id}".${hint}`);
  }

  private async amongRivals(found: CatalogEntry): Promise<CatalogEntry> {
    const files = await this.files();
    if (!files.includes(found.file)) return found;
    return withClashes(found, await this.withId(found.id, this.mayDefine(found.id, files, found.file), found));
  }

  private async withId(id: string, files: readonly string[], known?: CatalogEntry): Promise<CatalogEntry[]> {
    const all = await Promise.all(files.map(async (file) => (file === known?.file ? known : this.read(file))));
    return all.filter((found) => found.id === id && !isForeign(found));
  }

  /** Parsing is the costly part, and a file that never gives the id as an id need not be parsed. */
  private mayDefine(id: string, files: readonly string[], also?: string): string[] {
    const short = loopIdIn(id) ?? id;
    const gives = new RegExp(`\\b(id|name)["']?\\s*:\\s*["'\`]?(loop-)?${short.replace(/\W/g, '.')}(?![\\w-])`);
    return files.filter((file) => {
      const { text } = this.sources.read(file);
      const { name } = parse(file);
      return (
        file === also || name === id || loopIdOfFile(name) === short || (typeof text === 'string' && gives.test(text))
      );
    });
  }

  private async files(): Promise<string[]> {
    const all = this.folders.flatMap((folder) => {
      const names = statsOf(folder)?.isDirectory() ? readdirSync(folder).filter((name) => !name.startsWith('.')) : [];
      return names.sort().map((name) => `${folder}${sep}${name}`);
    });
    const definitions = new Set(await this.modules.definitionsAmong(all.filter(isModule)));
    return all.filter((file) => definitions.has(file) || (formatOf(file) && !isInClaudeFolder(file)));
  }

  private named(file: string, afresh: boolean): Promise<CatalogEntry> {
    return isModule(file) ? this.modules.named(file, afresh) : this.read(file);
  }

  /** Runs no code. */
  private async read(file: string): Promise<CatalogEntry> {
    if (isModule(file)) return this.modules.unloaded(file);
    const source = this.sources.read(file);
    const known = this.parsed.get(source);
    if (known && areUnchanged((await known).named)) return known;
    // Those who wait together share one entry, which `isEnabled` tells by its identity.
    if (this.parsed.get(source) === known) this.parsed.set(source, this.parse(file, source.text));
    return this.parsed.get(source)!;
  }

  private async parse(file: string, text: Source['text'], unsaved?: Surroundings['unsaved']): Promise<CatalogEntry> {
    const found = await foundIn(file, text, { root: this.root, sources: this.sources, unsaved });
    this.noting(found);
    return found;
  }

  private noting({ named = [] }: { named?: readonly { file: string }[] }): void {
    const news = named.filter(({ file }) => !this.beside.has(file));
    for (const { file } of news) this.beside.add(file);
    if (news.length > 0) this.onBeside?.();
  }
}
