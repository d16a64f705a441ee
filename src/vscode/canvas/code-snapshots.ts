import type { WorkflowEntry } from '../../app/api.ts';
import type { Step } from '../../model/steps/registry.ts';
import { sections, stepsIn, type Workflow } from '../../model/workflow/workflow.ts';
import { errorsOf } from '../commands/workflow-target.ts';
import type { RemoteApp } from '../engine/protocol.ts';
import type { Snapshot } from './protocol.ts';

function writtenStep(step: Step): object {
  const { runStep, runSteps } = step as { runStep?: Step; runSteps?: Step[] };
  const inner = { runStep: runStep && writtenStep(runStep), runSteps: runSteps?.map(writtenStep) };
  const cases =
    step.type === 'branch' && step.cases.map((each) => ({ ...each, runSteps: each.runSteps?.map(writtenStep) }));
  return { ...step, ...inner, ...(cases && { cases }), needs: undefined };
}

/** The workflow as the text of an equivalent JSON file. */
export function textOf(workflow: Workflow): string {
  const lists = sections.map((name) => [
    name,
    stepsIn(workflow, name).length > 0 ? stepsIn(workflow, name).map(writtenStep) : undefined,
  ]);
  return JSON.stringify({ ...workflow, ...Object.fromEntries(lists), openInputs: undefined, env: undefined });
}

/** A script is drawn as it is typed, which takes only its phases. */
const scriptText = ({ phases }: NonNullable<WorkflowEntry['script']>): string =>
  JSON.stringify({ steps: [{ id: 'script', type: 'script', phases }] });

/** Gives a snapshot of a definition in code, or undefined if it has not changed. It loads no code that is not enabled. */
export function codeSnapshots(): (app: RemoteApp, entry: WorkflowEntry) => Promise<Snapshot | undefined> {
  let last: Snapshot | undefined;
  return async (app, entry) => {
    if (entry.module === 'loading') return undefined;
    const drawable = (entry.module === 'loaded' || entry.script !== undefined) && errorsOf(entry).length === 0;
    const text = !drawable ? '' : entry.script ? scriptText(entry.script) : textOf(await app.definition(entry.file));
    if (text === last?.text) return undefined;
    return (last = { text, version: (last?.version ?? 0) + 1, format: drawable ? 'json' : undefined, viewOnly: true });
  };
}

/** A loop's file is drawn as one step. While its phases cannot be read, the text is invalid JSON on purpose. */
export function loopSnapshot({ loop }: WorkflowEntry, version: number): Snapshot {
  const text = loop ? JSON.stringify({ steps: [{ id: loop.id, type: 'loop', phases: loop.phases }] }) : '{';
  return { text, version, format: 'json', viewOnly: true };
}
