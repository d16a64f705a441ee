import type { Step } from '../../model/steps/registry.ts';
import { waitsFor } from '../../model/workflow/graph.ts';
import type { Workflow } from '../../model/workflow/workflow.ts';
import type { Placed } from '../lower/steps.ts';
import type { Checker, Finding } from './findings.ts';
import { inputsSuppliedBy, inputsSuppliedIn } from './template-names.ts';
import { unknownInput, unknownStep, type Fault } from './unknown-name.ts';

/** A list whose steps a script can name, and the step of it that holds the script. With none, the list has ended. */
interface Level {
  steps: ReadonlyMap<string, Step>;
  sound: boolean;
  reader?: Step;
}

function stepFault(id: string, levels: Level[]): Fault | undefined {
  const holding = levels.filter(({ steps }) => steps.has(id));
  if (holding.length === 0)
    return unknownStep(
      id,
      levels.map(({ steps }) => steps),
    );
  if (holding.some(({ steps, sound, reader }) => !sound || !reader || waitsFor(reader, steps.get(id)!, steps)))
    return undefined;
  const reader = holding[0]!.reader!.id;
  const remedy = reader === id ? '' : ` Add "${id}" to the "after" of "${reader}".`;
  return { code: 'unawaited-step', message: `The script does not wait for "${id}", so it will not see it.${remedy}` };
}

function inputFault(name: string, workflow: Workflow, supplied: string[]): Fault | undefined {
  const known = workflow.openInputs || Object.hasOwn(workflow.inputs, name) || supplied.includes(name);
  return known ? undefined : unknownInput(name, workflow, supplied);
}

/** Checks the scripts of the eval and script steps in a workflow's sections, which are given in the order in which they run. */
export async function checkScripts(sections: Placed[][], workflow: Workflow, checker: Checker): Promise<void> {
  let syntax: typeof import('../parse/script-syntax.ts') | undefined;

  async function checkList(list: Placed[], outer: Level[], supplied: string[]): Promise<Level> {
    const level = { steps: new Map(list.map(({ step }) => [step.id, step])), sound: list.every(({ sound }) => sound) };
    for (const { step, path, sound, lists = [] } of list) {
      const levels = [{ ...level, reader: step }, ...outer];
      for (const inner of lists) await checkList(inner, levels, [...supplied, ...Object.keys(inputsSuppliedBy(step))]);
      if (sound && step.type === 'script')
        for (const { start, end, ...fault } of (await import('../parse/agent-script-syntax.ts')).sourceFaults(
          step.source,
        ))
          checker.add({ ...fault, path: [...path, 'source'], inside: { text: step.source, start, end } });
      if (!sound || step.type !== 'eval') continue;
      const parsed = (syntax ??= await import('../parse/script-syntax.ts')).parseScript(step.script);
      const place = (start: number, end: number): Pick<Finding, 'path' | 'inside'> => ({
        path: [...path, 'script'],
        inside: { text: step.script, start, end },
      });
      if ('message' in parsed)
        checker.add({ code: 'bad-script', message: parsed.message, ...place(parsed.start, parsed.end) });
      else
        for (const { root, name, start, end } of parsed.reads) {
          const fault = root === 'steps' ? stepFault(name, levels) : inputFault(name, workflow, supplied);
          if (fault) checker.add({ ...fault, severity: 'warning', ...place(start, end) });
        }
    }
    return level;
  }

  const ended: Level[] = [];
  for (const list of sections)
    ended.unshift(await checkList(list, ended, Object.keys(inputsSuppliedIn(list[0]?.path[0]))));
}
