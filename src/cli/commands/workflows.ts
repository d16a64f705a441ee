import { existsSync, statSync } from 'node:fs';
import { isAbsolute, relative, resolve } from 'node:path';
import type { WorkflowEntry } from '../../app/api.ts';
import { withMaskedDefaults } from '../../language/inputs.ts';
import { formatProblem, isError, isForeign } from '../../model/errors.ts';
import { count } from '../../model/format.ts';
import { workflowIdOfLoop } from '../../model/steps/loop.ts';
import { exitCodes, type CommandResult, type CommandContext } from '../command-context.ts';
import { marked, oneLine, plain, styled, table } from '../output/text.ts';
import { triggerTexts } from '../output/trigger.ts';

/** An argument that names a file becomes its absolute path. Any other is an id. */
export function workflowNamed(argument: string): string {
  const isFile = /\.\w+$/.test(argument) && existsSync(argument) && statSync(argument).isFile();
  return isFile || /[\\/].*\.\w+$/.test(argument) ? resolve(argument) : argument;
}

export function isValid({ problems }: WorkflowEntry): boolean {
  return !problems.some(isError);
}

export function problemLines({ file, problems }: WorkflowEntry): string[] {
  const shortest = (path: string): string => {
    const near = relative(process.cwd(), path);
    return near.length < path.length ? near : path;
  };
  return problems.map(({ origin, ...problem }) =>
    plain(formatProblem(shortest(origin?.file ?? file), { ...problem, ...origin })),
  );
}

const withValidity = (entry: WorkflowEntry): WorkflowEntry & { valid: boolean } => ({
  ...withMaskedDefaults(entry),
  valid: isValid(entry),
});

function kindOf({ loop, script, module, stepCount }: WorkflowEntry): string {
  if (loop) return 'loop';
  if (script) return 'script';
  return module ? 'code' : count(stepCount, 'step');
}

export async function list({ app }: CommandContext): Promise<CommandResult> {
  const all = await app.workflows();
  const entries = all.filter((entry) => !isForeign(entry));
  for (const line of all.filter((entry) => !isValid(entry) || isForeign(entry)).flatMap(problemLines))
    process.stderr.write(`${line}\n`);
  const row = (entry: WorkflowEntry): string[] => [
    oneLine(entry.id),
    isValid(entry) ? styled('dim', kindOf(entry)) : styled('red', 'invalid'),
    plain(entry.description ?? entry.script?.whenToUse ?? entry.name ?? '').split('\n')[0]!,
  ];
  const withTriggers = (line: string, index: number): string[] => [
    line,
    ...triggerTexts(entries[index]!).map((text) => styled('dim', `  ${text}`)),
  ];
  const own = (): string =>
    entries.length > 0
      ? table(entries.map(row)).split('\n').flatMap(withTriggers).join('\n')
      : 'No workflows yet. They go in .opencode/workflows.';
  const { loopTexts } = await import('../../builtin/loop-texts.ts');
  const loops = Object.keys(loopTexts)
    .map(workflowIdOfLoop)
    .filter((name) => entries.every(({ id }) => id !== name));
  // Only a person at a terminal is told, so that a pipe gets one line for each workflow and no more.
  const builtIn = process.stdout.isTTY && loops.length > 0 ? styled('dim', `\n\nBuilt in: ${loops.join(', ')}`) : '';
  const text = (): string => own() + builtIn;
  return { json: entries.map(withValidity), text };
}

export async function validate({ app, root }: CommandContext, names: string[]): Promise<CommandResult> {
  const onlyFiles = names.length > 0 && names.every((name) => isAbsolute(workflowNamed(name)));
  const all = onlyFiles ? [] : await app.workflows();
  const fileOf = (name: string): string => all.find(({ id }) => id === name)?.file ?? resolve(name);
  const loops = names.some((name) => name.startsWith('loop-')) ? await app.loops() : [];
  const checked = async (name: string): Promise<WorkflowEntry> =>
    loops.find(({ id, loop }) => id === name && loop?.builtin) ?? app.check(fileOf(name));
  const shared = [resolve(root, '.opencode', 'worktree.yaml')].filter((file) => existsSync(file));
  const entries =
    names.length > 0 ? await Promise.all(names.map(checked)) : [...all, ...(await Promise.all(shared.map(checked)))];
  // Another tool's file is ignored in the folder, but is an error when it is named.
  const bad = entries.filter((entry) => !isValid(entry) || (names.length > 0 && isForeign(entry)));
  const unread = entries.filter((entry) => entry.module === 'disabled' && isValid(entry));
  const notes = unread.map(({ id }) =>
    plain(`${id} is code, which runs only when named. Check it with: baton validate ${id}`),
  );
  const read = entries.filter((entry) => !isForeign(entry) || names.length > 0).length - unread.length;
  const files = count(read, 'file');
  const verdict =
    bad.length > 0 ? marked('failed', `${bad.length} of ${files} cannot run`) : marked('completed', `${files} valid`);
  return {
    json: entries.map(withValidity),
    text: () => [...entries.flatMap(problemLines), ...notes, verdict].join('\n'),
    code: bad.length > 0 ? exitCodes.usage : exitCodes.ok,
  };
}
