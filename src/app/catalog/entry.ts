import { dirname, parse } from 'node:path';
import { placeFindings, type Finding } from '../../language/check/findings.ts';
import { fileProblem, loadText, type Loaded } from '../../language/load.ts';
import { formatOf, parseDocument } from '../../language/parse/parse-document.ts';
import { isForeign, type Problem } from '../../model/errors.ts';
import { loopIdOf, workflowIdOfLoop } from '../../model/steps/loop.ts';
import { looksLikeLoop, loopIdOfFile } from '../../model/workflow/loop-file.ts';
import { playbookOf } from '../../model/workflow/playbook.ts';
import type { WorkflowEntry } from '../api.ts';
import { neighboursOf, type NamedFile, type Surroundings } from './neighbours.ts';

/** A file, as far as it has been read. */
export interface CatalogEntry extends Loaded, Pick<WorkflowEntry, 'id' | 'file' | 'module' | 'script'> {
  /** Gives line numbers to faults that are found by checking other files. */
  place?: (findings: Finding[]) => Problem[];
  /** Absent where it names no file by a path from its own. */
  named?: NamedFile[];
}

const IN_CLAUDE_FOLDER = /[\\/]\.claude[\\/]workflows[\\/][^\\/]+$/;
const ENDINGS = 'A workflow file ends in .yaml, .yml, .json, .jsonc, .ts, .mts, .js or .mjs.';

/** A file that cannot be parsed keeps its id, or a workflow of the home folder would run in its place. */
function writtenId(text: string, fileName: string): string {
  const inJson = /"id"\s*:\s*"([^"]+)"/.exec(text.split('"steps"', 1)[0]!);
  const id = (/^id:[ \t]*["']?([^\s"'#]+)/m.exec(text) ?? inJson)?.[1];
  return looksLikeLoop(text)
    ? workflowIdOfLoop(id === undefined ? loopIdOfFile(fileName) : loopIdOf(id))
    : (id ?? fileName);
}

export async function foundIn(file: string, text: string | Problem, around?: Surroundings): Promise<CatalogEntry> {
  const [{ name }, format] = [parse(file), formatOf(file)];
  if (typeof text !== 'string') return { file, id: name, problems: [text] };
  if (!format) return { file, id: name, problems: [fileProblem('unreadable', ENDINGS)] };
  const neighbours = around && neighboursOf(file, around);
  const loaded = await loadText(text, format, name, neighbours);
  const id = loaded.workflow?.id ?? (isForeign(loaded) ? name : writtenId(text, name));
  const place: CatalogEntry['place'] = (all) => (all.length > 0 ? placeFindings(all, parseDocument(text, format)) : []);
  return { ...loaded, file, id, place, ...(neighbours?.named[0] && { named: neighbours.named }) };
}

/** Adds the faults that were found by checking other files. */
export function withFindings(found: CatalogEntry, findings: Finding[]): CatalogEntry {
  const problems = found.place?.(findings) ?? findings.map(({ code, message }) => fileProblem(code, message));
  return { ...found, problems: [...found.problems, ...problems] };
}

/** Only scripts are read from this folder, and their agents may edit the workspace, as their authors expect. */
export function isInClaudeFolder(file: string): boolean {
  return IN_CLAUDE_FOLDER.test(file);
}

export async function scriptIn(file: string, text: string): Promise<CatalogEntry> {
  const loaded = await (await import('../../language/lower/script.ts')).loadScript(text, isInClaudeFolder(file));
  const written = (): string | undefined =>
    /\bmeta\s*=\s*\{[^}]*?\bname["']?\s*:\s*["'`]([^"'`\n$]+)["'`]/.exec(text)?.[1];
  return { ...loaded, file, id: loaded.workflow?.id ?? written() ?? parse(file).name };
}

/** The workflows that have each id, in their order. */
export function groupedById(all: readonly CatalogEntry[]): Map<string, CatalogEntry[]> {
  const groups = new Map<string, CatalogEntry[]>();
  for (const found of all) if (!isForeign(found)) groups.set(found.id, [...(groups.get(found.id) ?? []), found]);
  return groups;
}

export function entryOf({ id, file, workflow, problems, module, script, named }: CatalogEntry): WorkflowEntry {
  const text = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);
  const { inputs = {}, secrets = [], steps = [], loop } = workflow ?? {};
  const [name, description] = [text(workflow?.name), text(workflow?.description)];
  const playbook = workflow && playbookOf(workflow);
  return {
    id,
    file,
    name,
    description,
    inputs,
    secrets,
    stepCount: steps.length,
    problems,
    module,
    script,
    loop,
    playbook,
    files: named?.map(({ name, file, prompt }) => ({ name, file, prompt: prompt?.text })),
  };
}

/**
 * Of two files with one id, the one in the earlier folder wins. In one folder neither does, since that would be a guess.
 * `rivals` are all the files with the id, in the order of their folders.
 */
export function withClashes(found: CatalogEntry, rivals: readonly CatalogEntry[]): CatalogEntry {
  const [first, second] = rivals.some(({ file }) => file === found.file) ? rivals : [];
  const other = first?.file === found.file ? second : first;
  if (!other) return found;
  const beside = dirname(other.file) === dirname(found.file);
  if (!beside && other !== first) return found;
  const clash = `${other.file} has the id "${found.id}" too`;
  const problem = beside
    ? fileProblem('duplicate-id', `${clash}. Change one of them.`)
    : fileProblem('hidden', `${clash}, and is the one that runs by that id.`, 'warning');
  return { ...found, problems: [problem, ...found.problems] };
}
