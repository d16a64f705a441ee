import { isAbsolute } from 'node:path';
import type { WorkflowEntry } from '../../app/api.ts';
import { usageOf, withMaskedDefaults } from '../../language/inputs.ts';
import type { ScriptAbout } from '../../language/lower/script.ts';
import { asText } from '../../model/json.ts';
import type { Phase } from '../../model/steps/loop.ts';
import { describeStep, innerSteps, type Step } from '../../model/steps/registry.ts';
import { sections, stepsIn, type Workflow } from '../../model/workflow/workflow.ts';
import { toMermaid } from '../../views/mermaid.ts';
import type { CommandResult, CommandContext } from '../command-context.ts';
import { oneLine, plain, styled, table } from '../output/text.ts';
import { triggerTexts } from '../output/trigger.ts';
import { workflowNamed } from './workflows.ts';

const HEADINGS = { steps: 'Steps', onFailure: 'On failure', finally: 'Finally', onWait: 'On wait' };

function inputRows({ inputs, secrets }: Workflow): string[][] {
  return Object.entries(inputs).map(([name, input]) => {
    const secret = secrets.includes(name);
    const fallback =
      input.default === undefined ? undefined : input.default === '' ? 'optional' : `default ${asText(input.default)}`;
    return [
      `  ${plain(name)}`,
      styled('cyan', plain(input.enum?.map(asText).join('|') ?? input.type ?? 'value')),
      styled('dim', oneLine(`${fallback ?? (input.optional ? 'optional' : 'required')}${secret ? ', secret' : ''}`)),
      oneLine(input.description ?? ''),
    ];
  });
}

function stepRows(steps: readonly Step[], indent: string): string[][] {
  return steps.flatMap((step, index) => {
    const { id, type, needs, condition } = step;
    const followsAbove = index === 0 ? needs.length === 0 : needs.length === 1 && needs[0] === steps[index - 1]!.id;
    const order = followsAbove ? '' : needs.length > 0 ? `after ${needs.join(', ')}` : 'at once';
    const notes = [
      order,
      type === 'repeat' && step.until !== undefined && `at most ${step.max}`,
      condition && `if ${condition}`,
    ]
      .filter(Boolean)
      .join('; ');
    const text = [plain(describeStep(step)), notes && styled('dim', `(${oneLine(notes)})`)].filter(Boolean).join('  ');
    return [[indent + plain(id), styled('cyan', type), text], ...innerRows(step, `${indent}  `)];
  });
}

function innerRows(holder: Step, indent: string): string[][] {
  if (holder.type !== 'branch')
    return stepRows(
      innerSteps(holder).map(({ step }) => step as Step),
      indent,
    );
  return holder.cases.flatMap(({ id, when, runSteps = [] }) => [
    [indent + plain(id), styled('dim', 'case'), when === undefined ? 'otherwise' : `when ${oneLine(when)}`],
    ...stepRows(runSteps, `${indent}  `),
  ]);
}

function phaseRows(phases: ScriptAbout['phases']): string[][] {
  return phases.map(({ title, detail = '', model = '' }) => [
    `  ${plain(title)}`,
    oneLine(detail),
    styled('dim', plain(model)),
  ]);
}

function loopRows(phases: readonly Phase[]): string[][] {
  return phases.map(({ id, name = '', agent = '', loop }) => [
    `  ${plain(id)}`,
    plain(name),
    styled('dim', plain(loop ? `loop ${loop}` : agent)),
  ]);
}

function worktreeRows({ worktree }: Workflow): string[][] {
  const rows = Object.entries(worktree ?? {}).map(([name, value]) => [
    `  ${name}`,
    plain([value].flat().join(', ')).trim(),
  ]);
  return worktree && rows.length === 0 ? [['  A new branch, from HEAD']] : rows;
}

function workflowText(workflow: Workflow, entry: Partial<WorkflowEntry> = {}): string {
  const [{ script }, triggers] = [entry, triggerTexts(entry)];
  const { id, name, version, description } = workflow;
  const part = (heading: string, rows: string[][]): string =>
    rows.length > 0 ? `\n${styled('bold', heading)}\n${table(rows)}` : '';
  return [
    [styled('bold', plain(id)), plain(name ?? ''), version && styled('dim', plain(version))].filter(Boolean).join('  '),
    plain(description ?? '').trim(),
    part(
      'Triggers',
      triggers.map((text) => [`  ${text}`]),
    ),
    part('Inputs', inputRows(workflow)),
    part('Worktree', worktreeRows(workflow)),
    part('When to use', script?.whenToUse ? [[`  ${plain(script.whenToUse)}`]] : []),
    ...(script
      ? [part('Phases', phaseRows(script.phases))]
      : workflow.loop
        ? [part('Phases', loopRows(workflow.loop.phases))]
        : sections.map((section) => part(HEADINGS[section], stepRows(stepsIn(workflow, section), '  ')))),
    part('Usage', [[`  ${plain(usageOf(workflow))}${script ? ' [name=value…] [--args <json>]' : ''}`]]),
  ]
    .filter(Boolean)
    .join('\n');
}

export async function show({ app }: CommandContext, name: string): Promise<CommandResult> {
  const named = workflowNamed(name);
  const workflow = withMaskedDefaults(await app.definition(named));
  const find = async (): Promise<WorkflowEntry | undefined> =>
    isAbsolute(named) ? app.check(named) : (await app.workflows()).find(({ id }) => id === workflow.id);
  const entry = workflow.triggers || workflow.steps[0]?.type === 'script' ? await find() : undefined;
  return { json: workflow, text: () => workflowText(workflow, entry) };
}

export async function graph({ app }: CommandContext, name: string): Promise<CommandResult> {
  const workflow = await app.definition(workflowNamed(name));
  const mermaid = toMermaid(workflow);
  return { json: { workflowId: workflow.id, mermaid }, text: () => mermaid };
}
