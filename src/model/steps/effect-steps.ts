import { Type } from '@sinclair/typebox';
import { anyJson, milliseconds, oneOf, textMap } from './fields.ts';
import { stepRecord } from './record.ts';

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
      problems: 'With `problemMatcher`, what it found: `file`, `line`, `column`, `severity`, `message` and `code`.',
    },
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
    stdin: Optional(Type.String({ description: 'Standard input, of any size.', template: 'text', editor: 'prose' })),
    failOnError: Optional(Type.Boolean({ description: 'Fail when the exit code is not 0.', default: true })),
    safe: Optional(Type.Boolean({ description: 'Start `command` as a program, with no shell.', default: false })),
    args: Optional(Type.Array(Type.String(), { description: 'The arguments, with `safe`.', template: 'strict' })),
    problemMatcher: Optional(
      Type.String({
        minLength: 1,
        description: 'Fills the Problems panel from the output: `tsc`, `eslint`, or a regular expression.',
      }),
    ),
  },
);

export const http = stepRecord(
  'http',
  {
    label: 'HTTP',
    description: 'Send a request.',
    icon: 'globe',
    colour: 'blue',
    headline: 'url',
    outputs: {
      status: 'The status code.',
      headers: 'The headers, by lower-case name.',
      body: 'The body as JSON, or null if it is not JSON.',
      text: 'The body as text.',
    },
  },
  {
    method: Optional(
      oneOf(['GET', 'POST', 'PUT', 'PATCH', 'DELETE', 'HEAD', 'OPTIONS'], {
        description: 'The method.',
        default: 'GET',
      }),
    ),
    url: Type.String({
      minLength: 1,
      description: 'The address. A value at its start is the base; later values are percent-encoded.',
      template: 'url',
    }),
    headers: Optional(textMap({ description: 'Request headers.', template: 'text' })),
    body: Optional(anyJson({ description: 'Text is sent as it is, anything else as JSON.', template: 'body' })),
    failOnError: Optional(Type.Boolean({ description: 'Fail when the status is not 2xx.', default: true })),
  },
);

export const file = stepRecord(
  'file',
  {
    label: 'File',
    description: 'Read, write or delete a file.',
    icon: 'file',
    colour: 'grey',
    headline: 'path',
    outputs: { content: 'The text that was read.', success: 'True after a write or a delete.' },
  },
  {
    action: oneOf(['read', 'write', 'delete'], { description: 'What to do with the file.' }),
    path: Type.String({ minLength: 1, description: 'The file, from the workspace.', template: 'strict' }),
    content: Optional(
      anyJson({
        description: 'What to write. An object or a list is written as JSON.',
        template: 'text',
        editor: 'prose',
      }),
    ),
    allowOutside: Optional(Type.Boolean({ description: 'Allow a path outside the workspace.', default: false })),
  },
);

export const evaluate = stepRecord(
  'eval',
  {
    label: 'JavaScript',
    description: 'Compute a value, or a workflow to run, in a sandbox.',
    icon: 'code',
    colour: 'yellow',
    headline: 'script',
    outputs: {
      result: 'What the script returned, or the result of the workflow that it returned.',
      steps: 'The outputs of the workflow that it returned, by step.',
    },
  },
  {
    script: Type.String({
      minLength: 1,
      description: 'The body of an async function that sees `inputs`, `steps`, `env` and `console`.',
      editor: 'javascript',
    }),
    scriptTimeout: Optional(milliseconds(1, { description: 'Milliseconds that the script may run.', default: 30_000 })),
  },
);
