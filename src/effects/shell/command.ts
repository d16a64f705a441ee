import { existsSync } from 'node:fs';
import { constants } from 'node:os';
import { resolve, sep } from 'node:path';
import { bindCommand, withoutNul } from '../../language/shell/bind-command.ts';
import { BatonError, codeOf } from '../../model/errors.ts';
import { asText, mapValues } from '../../model/json.ts';
import type { Effect } from '../../model/steps/effect.ts';
import { childEnv } from '../../system/child-env.ts';
import { findBash, findShell, thisMachine } from '../../system/find-program.ts';
import type { Exit, ProcessOptions } from '../../system/run-process.ts';
import { runMarker, stepMarker } from '../background-processes.ts';
import { bytesOr } from '../capture-bytes.ts';
import type { EffectContext, EffectHost } from '../context.ts';
import { envGiven } from '../worktree/environment.ts';

/** Linux cannot open Node's pipes by name, as they are sockets. A command that tries gets real pipes in between. */
const OPENS_OUTPUT = /\/dev\/std(?:out|err)|\/fd\/[12]\b/;
const REAL_PIPES =
  'BATON_PIPES=$(command -p mktemp -d) && command -p mkfifo "$BATON_PIPES/1" "$BATON_PIPES/2" && { ' +
  '(command -p cat <"$BATON_PIPES/1" & command -p cat <"$BATON_PIPES/2" >&2 &); ' +
  'exec >"$BATON_PIPES/1" 2>"$BATON_PIPES/2"; command -p rm -r "$BATON_PIPES"; }; ';

type Request = Omit<Effect<'shell'>, 'type'>;
export type Command = Pick<ProcessOptions, 'program' | 'args' | 'cwd' | 'env' | 'marker' | 'stdin'>;

interface Invocation {
  program: string;
  args: string[];
  variables: Record<string, string>;
}

function invocationOf(effect: Request, host: EffectHost): Invocation {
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

export function explainStart<Thrown>(error: Thrown, effect: Request, { program, cwd }: Command): Thrown | BatonError {
  const code = codeOf(error);
  const failure = (message: string): BatonError => new BatonError('cannot-start', message);
  if (!(error as NodeJS.ErrnoException | undefined)?.syscall?.startsWith('spawn')) return error;
  if (!existsSync(`${cwd}${sep}.`))
    return failure(`Cannot run in "${effect.cwd ?? cwd}": there is no folder ${cwd}. Create it, or correct "cwd".`);
  if (code === 'E2BIG' || code === 'ENAMETOOLONG')
    return failure('The command and its values are too large for the system. Pass large values through "stdin:".');
  if (code === 'EMFILE' || code === 'ENFILE' || code === 'EAGAIN')
    return failure(
      `The system has no room for another process (${code}). Lower baton.maxProcesses (BATON_MAX_PROCESSES), or raise its limits with ulimit.`,
    );
  if (code === 'EACCES') return failure(`"${program}" may not be run. Make it executable, with chmod +x.`);
  if (code !== 'ENOENT') return error;
  const advice = /\s/.test(program) ? 'With "safe: true", arguments go in "args".' : 'Install it, or give its path.';
  return failure(`The program "${program}" was not found. ${advice}`);
}

/** The process that a shell step asks for. */
export function commandOf(effect: Request, { host, dir, runId, key }: EffectContext): Command {
  const { program, args, variables } = invocationOf(effect, host);
  const cwd = resolve(dir, withoutNul(effect.cwd ?? ''));
  const marker = stepMarker(runId, key);
  const given = { ...mapValues(effect.env ?? {}, (value) => withoutNul(asText(value))), ...variables };
  const inherited = childEnv(envGiven(host, [cwd, ...args, ...Object.values(given)]));
  const env = { ...inherited, PWD: cwd, ...given, ...runMarker(runId, key), [marker]: '1' };
  return { program, args, cwd, env, marker, stdin: bytesOr(effect.stdin, () => effect.stdin) };
}

export const exitCodeOf = ({ code, signal }: Exit): number | null => (signal ? 128 + constants.signals[signal] : code);
