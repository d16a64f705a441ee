import { member } from '../../model/json.ts';
import { parseKey, sectionKey, type Key, type Segment } from '../../model/run/keys.ts';
import { bodyOf, innerLists, stepRecords, type Step } from '../../model/steps/registry.ts';
import { isWrittenOut } from '../../model/templates/template.ts';
import { allSteps, sections, stepsIn, type Workflow } from '../../model/workflow/workflow.ts';

type Definitions = (workflow: string) => Promise<Workflow>;

export interface StepRole {
  /** The workflow has the step, and it may give problems. */
  gives: boolean;
  /** It checks the files that the run was given, and not the whole workspace. */
  isScoped: boolean;
}

/** These say whether a step runs, and not on what. */
const ASIDE = ['description', 'condition'];

const textOf = (value: unknown, without: string[] = []): string =>
  JSON.stringify(value, (key, inner: unknown) => ([...ASIDE, ...without].includes(key) ? undefined : inner));

function readOf(scope: string, name: string): RegExp {
  return new RegExp(`${scope}${name.replace(/\W/g, '\\$&')}(?![\\w-])`);
}

/** Whether a text reads one of these inputs, or the outputs of a step that does, however many steps lie between. */
function readerOf(workflow: Workflow, inputs: RegExp[]): (text: string) => boolean {
  const patterns = [...inputs];
  const reads = (text: string): boolean => patterns.some((pattern) => pattern.test(text));
  const others = new Map(allSteps(workflow).map((step) => [step, textOf(step)]));
  for (let before = -1; patterns.length > before;) {
    before = patterns.length;
    for (const [step, text] of others)
      if (reads(text) && others.delete(step)) patterns.push(readOf('\\b(?:steps|previous)\\W+', step.id));
  }
  return reads;
}

async function roleIn(
  workflow: Workflow,
  [list, ...path]: Segment[],
  inputs: RegExp[],
  definitions: Definitions,
): Promise<StepRole> {
  const reads = readerOf(workflow, inputs);
  let steps = sections.flatMap((section) => (sectionKey(section) === list?.id ? stepsIn(workflow, section) : []));
  let isScoped = false;
  for (let index = 0; index < path.length; index++) {
    const step = steps.find(({ id }) => id === path[index]!.id);
    if (!step) break;
    const rest = path.slice(index + 1);
    const calls = step.type === 'workflow' && isWrittenOut(step.workflow);
    const called = calls && (await definitions(step.workflow).catch(() => undefined));
    if (called) {
      const given = Object.keys(step.inputs ?? {}).filter((name) => reads(textOf(member(step.inputs, name))));
      const patterns = given.map((name) => readOf('\\b(?:inputs|args)\\W+', name));
      const inner = await roleIn(called, rest, patterns, definitions);
      return { ...inner, isScoped: isScoped || inner.isScoped };
    }
    isScoped ||= reads(textOf(step, ['runStep', 'runSteps', 'cases', 'until']));
    // The steps inside a script or a loop are known only in a run.
    if (!bodyOf(step))
      return { gives: rest.length > 0 || stepRecords[step.type].givesProblems?.(step) === true, isScoped };
    const caseId = step.type === 'branch' ? path[++index]?.id : undefined;
    steps = innerLists(step).flatMap((held) =>
      held.caseId === caseId ? held.steps.map((entry) => entry.step as Step) : [],
    );
  }
  return { gives: false, isScoped };
}

/** What the step with this key is to a workflow's problems. */
export const roleOf = (workflow: Workflow, key: Key, definitions: Definitions): Promise<StepRole> =>
  roleIn(workflow, parseKey(key), [/\bchangedFiles?\b/], definitions);
