import { readdirSync, readFileSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, isAbsolute, join, parse, resolve } from 'node:path';
import { formatOf } from '../language/document.ts';
import { fileProblem, loadText, type Loaded } from '../language/load.ts';
import { BatonError, codeOf, formatProblem, messageOf, offer, type Problem } from '../model/errors.ts';
import { inMegabytes, limits } from '../model/limits.ts';
import type { Workflow } from '../model/workflow.ts';
import type { WorkflowEntry } from './api.ts';

interface Found extends Loaded {
  id: string;
  file: string;
}

function readText(file: string): string | Problem {
  try {
    const stats = statSync(file);
    if (!stats.isFile()) return fileProblem('unreadable', 'This is not a file.');
    if (stats.size > limits.fileBytes)
      return fileProblem(
        'too-large',
        `This file is past the limit of ${inMegabytes(limits.fileBytes)}. Split it into several workflows.`,
      );
    return new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(file));
  } catch (error) {
    const encoding = codeOf(error) === 'ERR_ENCODING_INVALID_ENCODED_DATA';
    return fileProblem(
      'unreadable',
      encoding ? 'This file is not UTF-8 text. Save it as UTF-8.' : `${messageOf(error)}.`,
    );
  }
}

async function load(file: string, text: string | Problem): Promise<Found> {
  const { name } = parse(file);
  const format = formatOf(file);
  const refusal =
    typeof text !== 'string'
      ? text
      : fileProblem('unreadable', 'A workflow file ends in .yaml, .yml, .json or .jsonc.');
  const loaded: Loaded =
    format && typeof text === 'string' ? await loadText(text, format, name) : { problems: [refusal] };
  return { ...loaded, file, id: loaded.workflow?.id ?? name };
}

function entryOf({ id, file, workflow, problems }: Found): WorkflowEntry {
  const text = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);
  const { inputs = {}, secrets = [], steps = [] } = workflow ?? {};
  return {
    id,
    file,
    name: text(workflow?.name),
    description: text(workflow?.description),
    inputs,
    secrets,
    stepCount: steps.length,
    problems,
  };
}

/** Of two files with one id, the one in the earlier folder wins. In one folder neither does, since that would be a guess. */
function withClashes(found: Found, all: readonly Found[]): Found {
  const [first, second] = found.workflow ? all : [];
  const other = first?.file === found.file ? second : first;
  if (!other) return found;
  const beside = dirname(other.file) === dirname(found.file);
  if (!beside && other !== first) return found;
  const problem = beside
    ? fileProblem('duplicate-id', `${other.file} has the id "${found.id}" too. Change one of them.`)
    : fileProblem(
        'hidden',
        `${other.file} has the id "${found.id}" too, and is the one that runs by that id.`,
        'warning',
      );
  return { ...found, problems: [problem, ...found.problems] };
}

/** The workflow files of one workspace. A file is read again only when it has changed. */
export class Catalog {
  readonly folders: string[];
  private readonly cache = new Map<string, { stamp: string; text: string | Problem; found?: Promise<Found> }>();

  constructor(root: string, folders: readonly string[]) {
    this.folders = [...new Set(folders.map((folder) => resolve(root, folder.replace(/^~(?=$|[\\/])/, homedir()))))];
  }

  async entries(): Promise<WorkflowEntry[]> {
    return (await this.loadAll(this.files())).map(entryOf);
  }

  async check(file: string, text?: string): Promise<WorkflowEntry> {
    const found = await (text === undefined ? this.found(file) : load(file, text));
    const files = this.files();
    if (!files.includes(file)) return entryOf(found);
    const rivals = await Promise.all(
      this.mayDefine(found.id, files, file).map((other) =>
        other === file ? Promise.resolve(found) : this.found(other),
      ),
    );
    return entryOf(
      withClashes(
        found,
        rivals.filter(({ id, workflow }) => id === found.id && workflow),
      ),
    );
  }

  /** A workflow that can run, by id or absolute path. */
  async get(name: string): Promise<{ workflow: Workflow; file: string }> {
    const { workflow, file, problems } = isAbsolute(name) ? await this.found(name) : await this.byId(name);
    const errors = problems.filter(({ severity }) => severity === 'error' || !workflow);
    if (workflow && errors.length === 0) return { workflow, file };
    throw new BatonError('invalid-workflow', errors.map((problem) => formatProblem(file, problem)).join('\n'));
  }

  private async byId(id: string): Promise<Found> {
    const files = this.files();
    const pick = (list: Found[]): Found | undefined =>
      list.find((found) => found.id === id && !found.problems.some(({ code }) => code === 'foreign'));
    const likely = await this.loadAll(this.mayDefine(id, files));
    // A file too broken to tell its id may still be the one that is meant.
    const found =
      pick(likely) ?? likely.find(({ workflow, problems }) => !workflow && problems[0]?.severity === 'error');
    if (found) return found;
    const all = await this.loadAll(files);
    const hint =
      offer(
        id,
        all.map((each) => each.id),
      ) || ` Workflows go in ${this.folders[0]}.`;
    return pick(all) ?? Promise.reject(new BatonError('unknown-workflow', `There is no workflow "${id}".${hint}`));
  }

  /** Parsing is the costly part, and a file that never gives the id as an id need not be parsed. */
  private mayDefine(id: string, files: readonly string[], also?: string): string[] {
    const gives = new RegExp(`\\bid["']?\\s*:\\s*["']?${id.replace(/\W/g, '.')}(?![\\w-])`);
    return files.filter((file) => {
      const { text } = this.read(file);
      return file === also || parse(file).name === id || (typeof text === 'string' && gives.test(text));
    });
  }

  private async loadAll(files: readonly string[]): Promise<Found[]> {
    const all = await Promise.all(files.map((file) => this.found(file)));
    const byId = new Map<string, Found[]>();
    for (const found of all) if (found.workflow) byId.set(found.id, [...(byId.get(found.id) ?? []), found]);
    return all.map((found) => withClashes(found, byId.get(found.id) ?? []));
  }

  private files(): string[] {
    return this.folders.flatMap((folder) => {
      if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return [];
      const names = readdirSync(folder).filter((name) => !name.startsWith('.') && formatOf(name));
      return names.sort().map((name) => join(folder, name));
    });
  }

  private read(file: string): { text: string | Problem; found?: Promise<Found> } {
    const stats = statSync(file, { throwIfNoEntry: false });
    const stamp = `${stats?.ino} ${stats?.size} ${stats?.ctimeMs}`;
    let cached = this.cache.get(file);
    if (cached?.stamp !== stamp) this.cache.set(file, (cached = { stamp, text: readText(file) }));
    return cached;
  }

  private found(file: string): Promise<Found> {
    const cached = this.read(file);
    return (cached.found ??= load(file, cached.text));
  }
}
