import type { AnyNode } from 'acorn';
import { nearest, type Problem } from '../../model/errors.ts';
import { isObject, member, type Json, type JsonObject, type Path } from '../../model/json.ts';
import { inMegabytes, limits } from '../../model/limits.ts';
import type { Step } from '../../model/steps/registry.ts';
import { lineFinder } from '../check/findings.ts';
import { fileProblem, loadDocument, MOST_PROBLEMS, type Loaded } from '../load.ts';
import { faultAt, parseAgentScript } from '../parse/agent-script-syntax.ts';
import { literalOf, metaExport, metaNode, spanAt } from '../parse/script-meta.ts';
import type { ScriptFault, Span } from '../parse/source-document.ts';

export interface ScriptAbout {
  phases: NonNullable<Step<'script'>['phases']>;
  whenToUse?: string;
}

export interface LoadedScript extends Loaded {
  script: ScriptAbout;
}

const FOR_WORKFLOW = ['description', 'maxCost', 'maxTokens', 'timeout', 'overlap', 'onWait'];
const META_KEYS = ['name', 'phases', 'whenToUse', 'spread', ...FOR_WORKFLOW];
const TOO_LARGE = fileProblem(
  'too-large',
  `This script is past the limit of ${inMegabytes(limits.scriptBytes)}. Pass its data in args, or split it with workflow().`,
);
const NO_META = 'A script begins with: export const meta = { name: "my-script" };';
const NO_NAME = '"meta" needs a "name", such as "route-audit". The script is run by it.';
const OTHER_EXPORT = 'A script exports only "meta". Remove this "export", and give the result with "return".';

/** Other tools' scripts may say more than we read, so the rest is passed over. */
function picked(value: Json, names: string[]): JsonObject {
  return Object.fromEntries(
    Object.entries(value ?? {}).filter(([name, item]) => names.includes(name) && item !== null),
  );
}

function phaseOf(phase: Json): Json {
  return isObject(phase) ? picked(phase, ['title', 'detail', 'model']) : { title: phase };
}

function misspeltKeys(meta: JsonObject, node: AnyNode): ScriptFault[] {
  return Object.keys(meta).flatMap((key) => {
    const meant = !META_KEYS.includes(key) && nearest(key, META_KEYS);
    if (!meant) return [];
    const message = `"${key}" is ignored. Did you mean "${meant}"?`;
    return { ...faultAt(spanAt(node, [key], 'key')!, 'unknown-key', message), severity: 'warning' };
  });
}

/** Runs the usual workflow checks on `meta`, with their problems located in it. */
function loadMeta(text: string, meta: JsonObject, node: AnyNode): Promise<Loaded> {
  const phases = Array.isArray(meta.phases) ? meta.phases.map(phaseOf) : (meta.phases ?? []);
  const steps = [{ id: 'script', type: 'script', source: ';', phases, ...picked(meta, ['spread']) }];
  const value = { ...picked(meta, FOR_WORKFLOW), id: meta.name!, steps };
  const inMeta = (path: Path): Path => (path[0] === 'steps' ? path.slice(2) : path[0] === 'id' ? ['name'] : path);
  return loadDocument({ text, value, errors: [], locate: (path, part) => spanAt(node, inMeta(path), part) }, '');
}

function placed(text: string, faults: ScriptFault[]): Problem[] {
  const lineOf = lineFinder(text);
  const [warnings, errors] = [faults.filter(({ severity }) => severity), faults.filter(({ severity }) => !severity)];
  return [...errors, ...warnings].slice(0, MOST_PROBLEMS).map(({ severity, ...fault }): Problem => {
    const end = fault.start + text.slice(fault.start, fault.end).search(/[\r\n]|$/);
    return { ...fault, end, severity: severity ?? 'error', path: [], ...lineOf(fault.start) };
  });
}

function blanked(text: string, { start, end }: Span): string {
  return `${text.slice(0, start)};${text.slice(start + 1, end).replace(/[^\r\n]/g, ' ')}${text.slice(end)}`;
}

/** A script as a workflow of one step, whose source has everything at the line and column that it has in the file. */
export async function loadScript(written: string, editsWorkspace: boolean): Promise<LoadedScript> {
  if (written.length > limits.scriptBytes) return { script: { phases: [] }, problems: [TOO_LARGE] };
  const text = written.replace(/^(\uFEFF?)#!/, '$1//');
  const { program, exports, faults } = parseAgentScript(text);
  const refused = (...more: ScriptFault[]): LoadedScript => ({
    script: { phases: [] },
    problems: placed(text, [...more, ...faults]),
  });
  if (!program) return refused();
  for (const node of exports) if (!metaExport(node)) faults.push(faultAt(node, 'script-export', OTHER_EXPORT));
  const [node, exported] = [metaNode(program), exports.map(metaExport).find(Boolean)];
  if (!node || !exported) return refused(faultAt(exported ?? { start: 0, end: 0 }, 'bad-meta', NO_META));
  const unread: ScriptFault[] = [];
  const meta = literalOf(node, unread);
  if (unread.length > 0) return refused(...unread);
  const name = member(meta, 'name');
  if (!isObject(meta) || typeof name !== 'string' || name.trim() === '')
    return refused(faultAt(spanAt(node, ['name'], 'value') ?? node, 'bad-meta', NO_NAME));

  const { workflow, problems } = await loadMeta(text, meta, node);
  const step = workflow?.steps[0] as Step<'script'> | undefined;
  if (step) Object.assign(step, { source: blanked(text, exported) }, editsWorkspace && { editsWorkspace });
  const whenToUse = typeof meta.whenToUse === 'string' ? meta.whenToUse : undefined;
  return {
    workflow,
    script: { phases: (problems.length === 0 && step?.phases) || [], whenToUse },
    problems: [...problems, ...placed(text, [...faults, ...misspeltKeys(meta, node)])].sort(
      (one, other) => one.start - other.start,
    ),
  };
}
