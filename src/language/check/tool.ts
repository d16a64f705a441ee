import { isReadOnly } from '../../model/steps/agent.ts';
import { READING_TOOLS } from '../../model/workflow/equipment.ts';
import { member } from '../../model/json.ts';
import { AGENT_TOOLS, SHELL_TOOLS } from '../../model/steps/tool.ts';
import { placeholdersOf } from '../../model/templates/template.ts';
import type { Placed } from '../lower/steps.ts';
import type { Checker } from './findings.ts';

export function checkTool({ step, path, sound }: Placed, checker: Checker): void {
  if (!sound || step.type !== 'tool') return;
  const refuse = (message: string): void => checker.add({ code: 'bad-tool', message, path: [...path, 'tool'] });
  if (AGENT_TOOLS.includes(step.tool)) refuse(`"${step.tool}" needs a model. Use a step of type "agent".`);
  if (step.tool.includes('{{')) refuse("A tool's name must be written out, so that it can be checked before the run.");

  // OpenCode picks the shell, and matches permission rules against the command's text. Quoting would depend on the
  // first, and a variable would hide the value from the second.
  const command = member(step.args, 'command');
  if (!SHELL_TOOLS.includes(step.tool) || typeof command !== 'string') return;
  for (const { start, end, raw } of placeholdersOf(command))
    if (!raw)
      checker.add({
        code: 'unsafe-shell',
        message: `The "${step.tool}" tool would read this value as shell text. Use a step of type "shell", where a value is always one literal word.`,
        path: [...path, 'args', 'command'],
        within: [command.slice(start, end)],
      });
}

/** `tools` grants nothing, so a step that only reads would be told to use what it cannot. */
export function checkToolsInReach({ step, path, sound }: Placed, checker: Checker): void {
  if (!sound || step.type !== 'agent' || !isReadOnly(step)) return;
  const remedy = step.readOnly ? 'Remove "readOnly".' : 'Name an "agent" that may use it, such as build.';
  step.tools?.forEach((tool, index) => {
    const message = `This step only reads, so it cannot use "${tool}". ${remedy}`;
    if (!READING_TOOLS.includes(tool)) checker.add({ code: 'bad-value', message, path: [...path, 'tools', index] });
  });
}
