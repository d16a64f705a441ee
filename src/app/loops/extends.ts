import type { Finding } from '../../language/check/findings.ts';
import { folderMembers } from '../../language/check/template-names.ts';
import { loopInputs, pathInLoopFile } from '../../language/lower/loop.ts';
import { isError, nearest, offer } from '../../model/errors.ts';
import type { Path } from '../../model/json.ts';
import { FIX_PHASE, VERIFY_PHASE, withPhases, type Phase } from '../../model/steps/loop.ts';
import type { Step } from '../../model/steps/registry.ts';
import { referencesOf } from '../../model/templates/references.ts';
import { isWrittenOut } from '../../model/templates/template.ts';
import { stepsOfType, type Workflow } from '../../model/workflow/workflow.ts';
import { withFindings, type CatalogEntry } from '../catalog/entry.ts';

/** Where loops are found, by their own ids, with nothing inherited yet. */
export interface LoopLookup {
  find(id: string): Promise<CatalogEntry | undefined>;
  builtin(id: string): Promise<CatalogEntry | undefined>;
  ids(): Promise<string[]>;
}

/** The phases that can be placed. An id that misses a known one only by letter case was meant to be that one. */
function placed(inherited: readonly Phase[], own: readonly Phase[], at: Path, findings: Finding[]): Phase[] {
  const ids = inherited.map(({ id }) => id);
  const sound = own.map(({ after, ...phase }, index) => {
    const path = [...at, 'phases', index];
    const others = ids.filter((id) => id !== phase.id && id !== VERIFY_PHASE);
    const twin = [...others, FIX_PHASE, VERIFY_PHASE].find((id) => id.toLowerCase() === phase.id.toLowerCase());
    if (twin && twin !== phase.id && !ids.includes(phase.id)) {
      const message = `"${phase.id}" differs from the phase "${twin}" only in letter case. Write "${twin}".`;
      findings.push({ code: 'bad-value', message, path: [...path, 'id'], suggestion: twin });
    }
    ids.push(phase.id);
    if (after === undefined) return phase;
    if (others.includes(after)) return { ...phase, after };
    const message = `There is no phase "${after}" for this one to follow.${offer(after, others)}`;
    findings.push({ code: 'unknown-phase', message, path: [...path, 'after'], suggestion: nearest(after, others) });
    return phase;
  });
  return withPhases(inherited, sound);
}

/** Checks a file against the loops that it names. A loop's own file comes back with all that it inherits written in. */
export async function withLoopLinks(
  found: CatalogEntry,
  loops: LoopLookup,
  trail: readonly CatalogEntry[] = [],
): Promise<CatalogEntry> {
  const { workflow } = found;
  if (!workflow || found.problems.some(isError)) return found;
  const own = workflow.loop;
  const chain = [...trail, found];
  const findings: Finding[] = [];

  async function follow(id: string, path: Path, extending = false): Promise<Workflow | undefined> {
    const refuse = (code: string, message: string, suggestion?: string): undefined =>
      void findings.push({ code, message, path, suggestion });
    const next = (extending && id === own?.id && (await loops.builtin(id))) || (await loops.find(id));
    if (!next) {
      const ids = await loops.ids();
      return refuse('unknown-loop', `There is no loop "${id}".${offer(id, ids)}`, nearest(id, ids));
    }
    if (chain.some(({ id, file }) => id === next.id && file === next.file)) {
      const names = [...chain, next].flatMap((each) => each.workflow?.loop?.id ?? []);
      return refuse('cycle', `These loops need each other: ${names.join(' → ')}. Remove one of the links.`);
    }
    const linked = await withLoopLinks(next, loops, chain);
    const fault = linked.problems.find(isError);
    if (fault?.code === 'cycle') return refuse('cycle', fault.message);
    if (fault)
      return refuse('invalid-loop', `The loop "${id}" cannot run. ${next.file}:${fault.line}: ${fault.message}`);
    return linked.workflow?.loop
      ? linked.workflow
      : refuse('unknown-loop', `${next.file} has no "phases", so it is no loop.`);
  }

  let linked = workflow;
  for (const [{ loop: extended, ...step }, path] of stepsOfType(workflow, 'loop')) {
    const parent = isWrittenOut(extended) ? await follow(extended, [...path, 'loop'], true) : undefined;
    const base = parent?.loop;
    for (const [index, { loop }] of (step.phases ?? []).entries())
      if (isWrittenOut(loop)) await follow(loop, [...path, 'phases', index, 'loop']);
    if (extended !== undefined && !base) continue;
    const phases = placed(base?.phases ?? [], step.phases ?? [], path, findings);
    if (!own) continue;
    const { check = base?.check, maxRounds = base?.maxRounds, maxCost = base?.maxCost } = own;
    const loop = { ...own, phases, check, maxRounds, maxCost };
    const inherited = workflow.onWait ? undefined : parent?.onWait;
    const steps = [{ ...step, phases }, ...(inherited ?? [])];
    const env = [...new Set([...workflow.env, ...steps.flatMap(namesOfEnv)])];
    linked = { ...workflow, loop, env, inputs: loopInputs(loop), steps: [{ ...step, phases }] };
    if (inherited) linked.onWait = inherited;
    if (steps.some(namesFolder)) linked.usesFolders = true;
  }
  const inFile = findings.map((each) => (own ? { ...each, path: pathInLoopFile(each.path) } : each));
  return withFindings({ ...found, workflow: linked }, inFile);
}

function namesFolder(step: Step): boolean {
  return referencesOf(step).some(
    ({ root, names: [name = ''] }) => root === 'run' && Object.hasOwn(folderMembers, name),
  );
}

function namesOfEnv(step: Step): string[] {
  return referencesOf(step).flatMap(({ root, names }) => (root === 'env' ? names.slice(0, 1) : []));
}
