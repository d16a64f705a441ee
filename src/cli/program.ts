import { Argument, Command, CommanderError, InvalidArgumentError, Option } from 'commander';
import { version } from '../../package.json';
import { findRoot } from '../app/find-root.ts';
import { logFormats, type LogFormat } from '../app/logger.ts';
import { BatonError, codeOf, messageOf } from '../model/errors.ts';
import { groupings } from '../model/history/totals.ts';
import { runStatuses, type RunStatus } from '../model/run/events.ts';
import { printResult, exitCodes, runCommand, type CommandResult, type CommandContext } from './command-context.ts';
import type { CostOptions } from './commands/cost.ts';
import { diff } from './commands/diff.ts';
import { discard, land } from './commands/kept-work.ts';
import { logs } from './commands/logs.ts';
import { loopActions } from './commands/loops.ts';
import { cancel, deleteRun, rerun, resume, run, runs, say, status } from './commands/runs.ts';
import { graph, show } from './commands/show.ts';
import { archiving, enable, pausing, serve, webhook } from './commands/triggers.ts';
import { undo } from './commands/undo.ts';
import { list, validate } from './commands/workflows.ts';
import { plain } from './output/text.ts';

const json = process.argv.includes('--json');
const program = new Command('baton')
  .description('Run durable workflows of commands, requests, agents and approvals.')
  .version(version)
  .option('--json', 'print one JSON value')
  .addOption(new Option('--log-format <format>', 'write log entries in place of progress').choices(logFormats))
  .configureHelp({ showGlobalOptions: true, minWidthToWrap: 30 })
  .showHelpAfterError('Add --help to see how it is used.')
  .addHelpText(
    'after',
    `${examplesText(['list', 'run release version=1.10', 'logs 3f2a build --follow', 'resume 3f2a', 'help run'])}

Exit codes:
  0 completed            2 bad usage, file or input
  1 failed or cancelled  3 waiting for a person`,
  )
  .exitOverride();

function examplesText(examples: string[]): string {
  return `\nExamples:\n${examples.map((example) => `  baton ${example}`).join('\n')}`;
}

function declared(usage: string, description: string, examples: string[]): Command {
  return program.command(usage).description(description).addHelpText('after', examplesText(examples));
}

/** A command that works on the open workspace. */
function command<Given extends unknown[]>(
  usage: string,
  description: string,
  examples: string[],
  action: (context: CommandContext, ...given: Given) => Promise<CommandResult>,
): Command {
  return declared(usage, description, examples).action((...given: unknown[]) =>
    runCommand({ ...program.opts<{ logFormat?: LogFormat }>(), json, staysUp: usage === 'serve' }, (context) =>
      action(context, ...(given as Given)),
    ),
  );
}

function count(text: string): number {
  if (/^[1-9]\d{0,8}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Give a whole number, 1 or more.');
}

command('list', 'list the workflows', ['list'], list);
command('show <workflow>', "show a workflow's inputs and steps", ['show release'], show);
command('graph <workflow>', 'draw a workflow in Mermaid', ['graph release > release.mmd'], graph);
command(
  'validate [file...]',
  'check workflow files, all of them by default',
  ['validate', 'validate drafts/release.yaml'],
  validate,
);
command(
  'run <workflow> [name=value...]',
  'run a workflow, by id or file',
  ['run release version=1.10', `run lint --args '{"files": ["a.ts"]}'`],
  run,
)
  .option('--args <json>', 'inputs as a JSON object, or any JSON value for a script')
  .option('--mock <file>', 'give steps the outputs in this YAML or JSON file, and do not run them')
  .option('-d, --detach', 'go on in the background, and only print the id')
  .option('--worktree', 'work on a branch and in a git worktree of its own')
  .option('--only <step>', 'try one step, on the latest outputs of those before it');
command(
  'rerun <runId> [name=value...]',
  'run again, reusing the steps that finished and have not changed',
  ['rerun 3f2a', 'rerun 3f2a version=1.11 --dry-run', 'rerun 3f2a --from build'],
  rerun,
)
  .option('-d, --detach', 'go on in the background, and only print the id')
  .option('--from <step>', 'run this step again too, and those after it')
  .addOption(
    new Option(
      '--restore-files',
      'with --from or --again, put the files in your folder back as they were before those steps',
    ).conflicts('keepFiles'),
  )
  .option('--keep-files', 'with --from or --again, leave all files as they are')
  .option('--again', 'run again the finished steps under which something has changed')
  .option('--reuse', 'reuse those steps as they are; an approval is still asked again')
  .option('--args <json>', 'inputs to change, as a JSON object')
  .option('--mock <file>', 'give steps the outputs in this YAML or JSON file, and do not run them')
  .option('--dry-run', 'only say what would be reused and what would run');
command(
  'resume <runId> [json]',
  'answer a waiting run, or run its interrupted steps again',
  [
    'resume 3f2a',
    `resume 3f2a '{"note": "ok"}' --step review`,
    'resume 3f2a --answer staging',
    'resume 3f2a --feedback "Shorter, please"',
  ],
  resume,
)
  .option('--step <id>', 'the step to answer, where several wait')
  .option('--reject', 'reject, deny or decline instead')
  .option('--anyway', 'answer although the branch has changed since the run asked')
  .addOption(
    new Option('--always', 'allow this, and the same again for the rest of the step').conflicts(['reject', 'skip']),
  )
  .addOption(
    new Option('--answer <text>', "answer an agent's question, once for each part or each choice")
      .argParser((text, earlier: string[] = []) => [...earlier, text])
      .conflicts(['reject', 'skip', 'always']),
  )
  .addOption(new Option('--skip', 'skip an interrupted step').conflicts('reject'))
  .addOption(
    new Option('--stop', 'end a repeat at its max, and go on after it').conflicts([
      'reject',
      'skip',
      'always',
      'answer',
    ]),
  )
  .addOption(
    new Option('--feedback <text>', 'reject, and say what to change').conflicts(['skip', 'stop', 'always', 'answer']),
  );
command(
  'say <runId> <message>',
  'send a message to an agent that is at work',
  ['say 3f2a "Leave the tests alone"', 'say 3f2a "Use the cache" --step implement'],
  say,
).option('--step <id>', 'the step to tell, where several agents work');
command('status <runId>', 'show a run and its steps', ['status 3f2a --json'], status);
command(
  'runs [workflow]',
  'list runs, newest first',
  ['runs', 'runs release --status failed', 'runs --search "env=prod since:yesterday"'],
  (
    context,
    workflowId: string | undefined,
    { status, search, limit, before }: { status?: RunStatus[]; search?: string; limit: number; before?: string },
  ) => runs(context, { workflowId, statuses: status, search, limit, before }),
)
  .option(
    '-s, --search <query>',
    'only runs that match: words, input=value, a date, since:<date>, until:<date> or an id',
  )
  .addOption(new Option('--status <status...>', 'only runs with one of these').choices(runStatuses))
  .option('--limit <count>', 'how many to list', count, 100)
  .option('--before <runId>', 'list those older than this run');
command(
  'cost [workflow]',
  'show spending, tokens, time and failures, of the last 30 days by default',
  ['cost', 'cost review --by step', 'cost --since 2030-01 --json'],
  async (context, workflowId: string | undefined, options: CostOptions) =>
    (await import('./commands/cost.ts')).cost(context, workflowId, options),
)
  .addOption(new Option('--by <grouping>', 'only this table, with all of its rows').choices(groupings))
  .option('--since <date>', 'from this day or month on')
  .option('--until <date>', 'up to and with this day or month')
  .addOption(new Option('--all', 'every day that has been counted').conflicts(['since', 'until']));
command('cancel <runId>', 'cancel a run and end its processes', ['cancel 3f2a'], cancel);
command(
  'logs <runId> [step]',
  "print what a run's steps printed",
  ['logs 3f2a', 'logs 3f2a build --follow', "logs 3f2a 'lint[3]'"],
  logs,
).option('-f, --follow', 'go on until the step or the run ends');
command(
  'diff <runId> [step]',
  'print what a run, a step or a round has changed so far',
  ['diff 3f2a', 'diff 3f2a implement', 'diff 3f2a fix@2'],
  diff,
).option('--previous', "compare the step's files with those of its try before");
command(
  'undo <runId>',
  'take back what a run changed in your folder, and keep your later edits',
  ['undo 3f2a', 'undo 3f2a --redo'],
  undo,
)
  .option('--redo', 'take back the undo')
  .option('--anyway', 'do so although you are on another branch now')
  .option('--dry-run', 'only say what would change');
command(
  'land <runId>',
  "merge the work in an ended run's worktrees, and remove them",
  ['land 3f2a', 'land 3f2a --into main'],
  land,
)
  .option('--into <branch>', 'land on this branch, in place of the one that the run started from')
  .option('--commit', 'first commit what is uncommitted in the worktrees');
command(
  'discard <runId>',
  "remove an ended run's worktrees and the branches made for them",
  ['discard 3f2a'],
  discard,
).option('--force', 'do not ask, though work is neither merged nor pushed');
command('delete <runId>', 'delete an ended run and its logs', ['delete 3f2a'], deleteRun);
command(
  'loop',
  'list loops, or show, stop or reset one',
  ['run loop-bug goal="login fails" check="npm test"', 'loop list', 'loop status bug', 'loop stop 3f2a'],
  (context, action: keyof typeof loopActions, id?: string) => loopActions[action](context, id),
)
  .addArgument(new Argument('[action]', 'what to do').choices(Object.keys(loopActions)).default('list'))
  .argument('[id]', "a loop's id or a run's; by default the unfinished loop, or else the latest");
command('serve', 'fire triggers where no editor is open', ['serve', 'serve --log-format json'], serve);
command('enable <workflow>', "consent to a workflow's code and triggers", ['enable nightly'], enable);
command('pause <workflow>', "stop a workflow's triggers from firing", ['pause nightly'], pausing(true));
command('unpause <workflow>', "let a workflow's triggers fire again", ['unpause nightly'], pausing(false));
command(
  'archive <workflow>',
  'hide a workflow and stop it running, but keep its runs',
  ['archive triage'],
  archiving(true),
);
command('unarchive <workflow>', 'bring an archived workflow back', ['unarchive triage'], archiving(false));
command(
  'webhook <workflow>',
  "print a command that calls a workflow's webhook",
  ['webhook triage --json'],
  webhook,
).option('--regenerate', 'replace the secret first');
declared('connect', "let OpenCode's agents use workflows", ['connect', 'connect --global --dry-run'])
  .option('--global', 'in all your projects')
  .option('--dry-run', 'only say what would change')
  .action(async (options: { global?: boolean; dryRun?: boolean }) =>
    printResult(await (await import('./commands/agents.ts')).connect(findRoot(process.cwd()), options), json),
  );
declared('mcp', 'serve the workflow tool to an MCP client', ['mcp']).action(async () =>
  (await import('./commands/agents.ts')).mcp(findRoot(process.cwd())),
);
declared('worker', "do the steps of a Temporal cluster's runs in this checkout", ['worker', 'worker --slots 4'])
  .option('--slots <count>', 'how many steps at once', count, 16)
  .action(async (options: { slots: number }) => (await import('./commands/worker.ts')).worker(options));
declared('doctor', 'check that all Baton needs is in order', ['doctor', 'doctor --json']).action(async () =>
  printResult(await (await import('./commands/doctor.ts')).doctor(findRoot(process.cwd())), json),
);

// A reader such as `head` may leave early, and a terminal may close. Neither must keep a run from ending properly.
for (const stream of [process.stdout, process.stderr])
  stream.on('error', (error) => {
    if (codeOf(error) !== 'EPIPE' && codeOf(error) !== 'EIO') throw error;
  });

try {
  await program.parseAsync();
} catch (error) {
  const known = error instanceof BatonError || error instanceof CommanderError;
  if (!(error instanceof CommanderError))
    process.stderr.write(`${known ? plain(error.message) : (error as Error).stack}\n`);
  if (!(error instanceof CommanderError) || error.exitCode !== 0) {
    if (json) process.stdout.write(`${JSON.stringify({ error: messageOf(error), code: codeOf(error) })}\n`);
    process.exitCode = known && error.code !== 'closed' ? exitCodes.usage : exitCodes.failed;
  }
}
