import { Type } from '@sinclair/typebox';
import { matcherFault } from './code-problems.ts';
import { oneOf, textMap } from './fields.ts';
import { printedOutputs } from './printed.ts';
import { readyFault, readyField } from './ready.ts';
import { always, never, none, stepRecord } from './record.ts';

const { Optional } = Type;

export const shell = stepRecord(
  'shell',
  {
    label: 'Shell',
    description: 'Run a command.',
    icon: 'terminal',
    colour: 'green',
    headline: 'command',
    outputs: {
      stdout: 'What it printed, less trailing newlines.',
      stderr: 'What it printed as errors, less trailing newlines.',
      exitCode: 'Its exit code.',
      url: 'With `background`, the URL of `ready`, or the one in the line that its `log` matched.',
      problems: 'With `problemMatcher`, what it found: `file`, `line`, `column`, `severity`, `message` and `code`.',
    },
    derivedOutputs: printedOutputs,
  },
  {
    command: Type.String({
      minLength: 1,
      description: 'Shell text. A value in `{{ }}` is always one literal word.',
      template: 'command',
      editor: 'shell',
    }),
    cwd: Optional(Type.String({ description: 'The folder to run in, from the workspace.', template: 'strict' })),
    env: Optional(textMap({ description: 'More environment variables.', template: 'text' })),
    stdin: Optional(Type.String({ description: 'Standard input, of any size.', template: 'data', editor: 'prose' })),
    failOnError: Optional(
      Type.Boolean({
        description: 'With `false`, all its commands run, and the run goes on if the last one fails.',
        default: true,
      }),
    ),
    shell: Optional(
      oneOf(['sh', 'bash'], { description: 'With `bash`, a pipeline fails when any part of it does.', default: 'sh' }),
    ),
    safe: Optional(Type.Boolean({ description: 'Start `command` as a program, with no shell.', default: false })),
    args: Optional(Type.Array(Type.String(), { description: 'The arguments, with `safe`.', template: 'strict' })),
    background: Optional(
      Type.Boolean({
        description: 'Keep the command running, as a service, until the run ends. It must stay in the foreground.',
        default: false,
      }),
    ),
    ready: Optional(readyField),
    problemMatcher: Optional(
      Type.String({
        minLength: 1,
        description: 'Fills the Problems panel from the output: `tsc`, `eslint`, or a regular expression.',
      }),
    ),
  },
  {
    kind: 'effect',
    writes: always,
    safeToRepeat: ({ background }) => background === true,
    asksPerson: never,
    needs: none,
    calls: none,
    quietOutputs: () => ({ stdout: '', stderr: '', exitCode: 0 }),
    body: null,
    givesProblems: ({ problemMatcher }) => problemMatcher !== undefined,
    check({ safe, args, shell, problemMatcher, background, ready }, refuse) {
      if (safe && shell) refuse('shell', 'With "safe" no shell runs the command. Remove one of the two.');
      if (safe && !args) refuse('safe', 'With "safe", give the arguments in "args", or [] for none.');
      if (args && !safe) refuse('args', '"args" needs "safe: true". Or put the arguments in "command".');
      const fault = problemMatcher && matcherFault(problemMatcher);
      if (fault) refuse('problemMatcher', fault);
      if (background && problemMatcher)
        refuse('problemMatcher', '"problemMatcher" reads a command that ends. Remove it, or "background".');
      if (ready === undefined) return;
      if (!background) refuse('ready', '"ready" needs "background: true". Add it, or remove "ready".');
      const unready = !JSON.stringify(ready).includes('{{') && readyFault(ready);
      if (unready) refuse('ready', unready);
    },
  },
);
