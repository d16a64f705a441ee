import { BatonError, offer } from '../../model/errors.ts';
import {
  CALLS,
  formatKey,
  parseSegment,
  sectionKey,
  stepIdOf,
  withoutRepeat,
  withoutTries,
} from '../../model/run/keys.ts';
import { idInRound, withPhases, workflowIdOfLoop } from '../../model/steps/loop.ts';
import { bodyOf, innerSteps, type Step, type StepType } from '../../model/steps/registry.ts';
import { isWrittenOut } from '../../model/templates/template.ts';
import { sections, stepsIn, type Workflow } from '../../model/workflow/workflow.ts';

export type Definitions = (id: string) => Promise<Workflow>;

/** A step that a label may name, or a list whose steps are known only in a run. */
interface Target {
  /** What stands for it in a label, after its parent. */
  name: string;
  /** A list has none. */
  type?: StepType;
  /** What the label of a step in it may single out. */
  pass?: 'item' | 'round';
  /** Gives undefined where they are known only in a run. */
  children?(): Promise<Target[] | undefined>;
}

const openList = (name: string): Target => ({ name, children: () => Promise.resolve(undefined) });

function loopTarget(name: string, { loop, phases = [] }: Partial<Step<'loop'>>, definitions: Definitions): Target {
  async function children(): Promise<Target[] | undefined> {
    const names = [loop, ...phases.map(({ id }) => id)];
    if (names.some((each) => each !== undefined && !isWrittenOut(each))) return undefined;
    const base = loop === undefined ? undefined : await definitions(workflowIdOfLoop(loop));
    const own = withPhases(base?.loop?.phases ?? [], phases).flatMap(({ id, loop, validation }): Target[] => [
      loop ? loopTarget(id, { loop }, definitions) : { name: id, type: 'agent' },
      ...(validation === undefined ? [] : [{ name: idInRound({ id, part: 'validation' }), type: 'shell' as const }]),
    ]);
    return [...own, { name: idInRound({ id: '', part: 'check' }), type: 'shell' }];
  }
  return { name, type: 'loop', pass: 'round', children };
}

function stepTarget(step: Step, name: string, definitions: Definitions): Target {
  const { type } = step;
  const holding = (children: Target[]): Target => ({ name, type, children: () => Promise.resolve(children) });
  if (step.type === 'branch')
    return holding(
      step.cases.flatMap(({ id, runSteps = [] }) =>
        runSteps.map((each) => stepTarget(each, `${id}/${each.id}`, definitions)),
      ),
    );
  if (bodyOf(step)) {
    const inner = innerSteps(step).map((entry) => entry.step as Step);
    return { ...holding(inner.map((each) => stepTarget(each, each.id, definitions))), pass: 'item' };
  }
  if (step.type === 'loop') return loopTarget(name, step, definitions);
  if (step.type === 'workflow' && isWrittenOut(step.workflow))
    return { name, type, children: async () => targetsIn(await definitions(step.workflow), definitions, true) };
  if (type === 'workflow' || type === 'eval') return holding(sections.map((each) => openList(sectionKey(each))));
  return type === 'script' ? holding([openList(CALLS)]) : { name, type };
}

/** A label names the list of a nested workflow, but not that of the run's own. */
function targetsIn(workflow: Workflow, definitions: Definitions, nested: boolean): Target[] {
  return sections.flatMap((section) =>
    stepsIn(workflow, section).map((step) =>
      stepTarget(step, nested ? `${sectionKey(section)}/${step.id}` : step.id, definitions),
    ),
  );
}

export interface PinTarget {
  /** Without tries, as the engine looks for it. */
  label: string;
  /** Undefined for a step that is known only in a run. */
  type?: StepType;
}

/** An id may hold any character and a label escapes none, so a label is matched against the names that there are. */
async function find(label: string, at: number, targets: Target[], inRound = false): Promise<PinTarget> {
  const rest = label.slice(at);
  const first = rest.split('/', 1)[0]!;
  for (const target of targets) {
    const { type, pass } = target;
    const repeated = inRound && withoutRepeat(stepIdOf(first)) === target.name;
    const name = repeated ? stepIdOf(first) : target.name;
    if (type && rest === name) return { label: rest, type };
    const slash = rest.startsWith(name) ? rest.indexOf('/', name.length) : -1;
    if (slash < 0 || !target.children) continue;
    const { id, item, round, suffix } = parseSegment(rest.slice(name.length, slash));
    const fits = (item === undefined || pass === 'item') && (round === undefined || (pass === 'round' && round > 0));
    if (id !== '' || suffix !== undefined || !fits) continue;
    const children = await target.children();
    const inner = children
      ? await find(label, at + slash + 1, children, pass === 'round')
      : { label: withoutTries(rest.slice(slash + 1)) };
    return { ...inner, label: `${name}${formatKey([{ id, item, round }])}/${inner.label}` };
  }
  const after = rest.slice(first.length);
  const known = targets.map(
    ({ name, children }) => label.slice(0, at) + name + (children && !name.includes('/') ? after : ''),
  );
  const hint = offer(
    label,
    known.filter((each) => each !== label),
  );
  throw new BatonError('bad-pin', `There is no step "${label}" to pin.${hint}`);
}

/** Gives a function that finds the step that a pin's label names, or throws `bad-pin`. */
export function pinFinder(workflow: Workflow, definitions: Definitions): (label: string) => Promise<PinTarget> {
  const targets = targetsIn(workflow, definitions, false);
  return (label) => find(label, 0, targets);
}
