import { hash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { constants } from 'node:os';
import { resolve, sep } from 'node:path';
import { bindCommand, withoutNul } from '../../language/shell/bind-command.ts';
import { BatonError, codeOf } from '../../model/errors.ts';
import { asText, mapValues, type JsonObject } from '../../model/json.ts';
import { GIVES_PROBLEMS } from '../../model/steps/code-problems.ts';
import type { Effect } from '../../model/steps/effect.ts';
import { childEnv } from '../../system/child-env.ts';
import { findBash, findShell, thisMachine } from '../../system/find-program.ts';
import type { ProcessIdentity } from '../../system/process-identity.ts';
import { endTree } from '../../system/process-tree.ts';
import { runProcess, type Exit } from '../../system/run-process.ts';
import { runMarker } from '../background-processes.ts';
import { bytesOr, outputsOf } from '../capture-bytes.ts';
import { EffectFailure, type EffectContext, type EffectHandler, type EffectHost } from '../context.ts';
import { envGiven } from '../worktree/environment.ts';
import { exitMessage, TAIL_LENGTH } from './exit-message.ts';
import { openOutput } from './step-output.ts';

/** Linux cannot open Node's pipes by name, as they are sockets. A command that tries gets real pipes in between. */
const OPENS_OUTPUT = /\/dev\/std(?:out|err)|\/fd\/[12]\b/;
const REAL_PIPES =
  'BATON_PIPES=$(command -p mktemp -d) && command -p mkfifo "$BATON_PIPES/1" "$BATON_PIPES/2" && { ' +
  '(command -p cat <"$BATON_PIPES/1" & command -p cat <"$BATON_PIPES/2" >&2 &); ' +
  'exec >"$BATON_PIPES/1" 2>"$BATON_PIPES/2"; command -p rm -r "$BATON_PIPES"; }; ';

interface Invocation {
  program: string;
  args: string[];
  variables: Record<string, string>;
}

/** The try is in the variable's name, not its value, so that a Baton run by a step adds its own markers to this one. */
function markerOf({ runId, key }: EffectContext): string {
  return `BATON_STEP_${hash('sha256', `${runId}/${key}`).slice(0, 24)}`;
}

function invocationOf(effect: Effect<'shell'>, host: EffectHost): Invocation {
  const { command, safe, args = [], errexit } = effect;
  if (safe) {
    const program = command.map((piece) => (typeof piece === 'string' ? piece : asText(piece.value))).join('');
    if (!program.trim()) throw new BatonError('bad-command', 'The command is empty. Name the program to run.');
    return { program: withoutNul(program.trim()), args: args.map((arg) => withoutNul(asText(arg))), variables: {} };
  }
  if (args.length > 0)
    throw new BatonError('bad-command', '"args" needs "safe: true". Add it, or put the arguments in the command.');
  const { script, variables } = bindCommand(command);
  const prelude = process.platform === 'linux' && OPENS_OUTPUT.test(script) ? REAL_PIPES : '';
  const isBash = effect.shell === 'bash';
  const program = (isBash ? findBash : findShell)(host.programs.shell, thisMachine(host.env));
  const options = [...(errexit ? ['-e'] : []), ...(isBash ? ['-o', 'pipefail'] : [])];
  // Unlike other shells, bash goes on after a failure inside `$( )`. Before 4.4 it has no way not to.
  const inherit = errexit && isBash ? 'shopt -s inherit_errexit 2>/dev/null || :; ' : '';
  return { program, args: [...options, '-c', inherit + prelude + script], variables };
}

function explainStart(error: unknown, effect: Effect<'shell'>, program: string, cwd: string): unknown {
  const code = codeOf(error);
  const failure = (message: string): BatonError => new BatonError('cannot-start', message);
  if (!(error as NodeJS.ErrnoException | undefined)?.syscall?.startsWith('spawn')) return error;
  if (!existsSync(`${cwd}${sep}.`))
    return failure(`Cannot run in "${effect.cwd ?? cwd}": there is no folder ${cwd}. Create it, or correct "cwd".`);
  if (code === 'E2BIG' || code === 'ENAMETOOLONG')
    return failure('The command and its values are too large for the system. Pass large values through "stdin:".');
  if (code === 'EACCES') return failure(`"${program}" may not be run. Make it executable, with chmod +x.`);
  if (code !== 'ENOENT') return error;
  const advice = /\s/.test(program) ? 'With "safe: true", arguments go in "args".' : 'Install it, or give its path.';
  return failure(`The program "${program}" was not found. ${advice}`);
}

/** `grep` and `test` fail without a word, which leaves no clue why the lines after them did not run. */
function errexitHint({ errexit, command }: Effect<'shell'>, { code }: Exit, stderr: string): string {
  const text = command.filter((piece) => typeof piece === 'string').join('_');
  if (!errexit || code !== 1 || stderr.trim() || !/[\n;]/.test(text.trim())) return '';
  return ' It stops at the first command that fails. Put "|| true" after one that may, such as grep.';
}

/** Ends the command of a try whose process was lost. */
export async function endCommand(handle: JsonObject, context: EffectContext): Promise<undefined> {
  await endTree({ leader: handle.leader as ProcessIdentity | undefined, marker: markerOf(context) });
}

export const shell: EffectHandler<'shell'> = {
  async run(effect, context) {
    const { host } = context;
    const { program, args, variables } = invocationOf(effect, host);
    const cwd = resolve(context.dir, withoutNul(effect.cwd ?? ''));
    const marker = markerOf(context);
    const own = mapValues(effect.env ?? {}, (value) => withoutNul(asText(value)));
    const matcher = effect.problemMatcher;
    const finder = matcher ? new (await import('../problems/find-problems.ts')).ProblemFinder(matcher) : undefined;
    let stderrTail = '';
    const stdout = openOutput(context, (text) => finder?.add('stdout', text));
    const stderr = openOutput(context, (text) => {
      finder?.add('stderr', text);
      stderrTail = (stderrTail + text).slice(-TAIL_LENGTH);
    });
    let exit: Exit;
    try {
      exit = await runProcess({
        program,
        args,
        cwd,
        env: {
          ...childEnv(envGiven(host, [cwd, ...args, ...Object.values({ ...own, ...variables })])),
          PWD: cwd,
          ...own,
          ...variables,
          ...runMarker(context.runId, context.key),
          [marker]: '1',
        },
        marker,
        stdin: bytesOr(effect.stdin, () => effect.stdin),
        signal: context.signal,
        onStart: (leader) => context.note({ leader, ...(finder && { [GIVES_PROBLEMS]: true }) }),
        onStdout: stdout.write,
        onStderr: stderr.write,
      });
    } catch (error) {
      stdout.end();
      stderr.end();
      throw explainStart(error, effect, program, cwd);
    }
    const exitCode = exit.signal ? 128 + constants.signals[exit.signal] : exit.code;
    const output = {
      ...outputsOf({ stdout: stdout.end(), stderr: stderr.end() }),
      exitCode,
      ...(finder && { problems: await finder.problems(context.workspace, cwd, context.signal) }),
    };
    if (exitCode !== 0 && effect.failOnError !== false)
      throw new EffectFailure(exitMessage(exit, stderrTail, 'stderr') + errexitHint(effect, exit, stderrTail), output);
    return output;
  },

  recover: (_effect, handle, context) => endCommand(handle, context),
};
