import type { JsonObject } from '../../model/json.ts';
import { GIVES_PROBLEMS } from '../../model/steps/code-problems.ts';
import type { Effect } from '../../model/steps/effect.ts';
import type { ProcessIdentity } from '../../system/process-identity.ts';
import { endTree } from '../../system/process-tree.ts';
import { runProcess, type Exit } from '../../system/run-process.ts';
import { stepMarker } from '../background-processes.ts';
import { outputsOf } from '../capture-bytes.ts';
import { EffectFailure, type EffectContext, type EffectHandler } from '../context.ts';
import { commandOf, exitCodeOf, explainStart } from './command.ts';
import { exitMessage, floodMessage, TAIL_LENGTH } from './exit-message.ts';
import { openOutput, type StepOutput } from './step-output.ts';

/** `grep` and `test` fail without a word, which leaves no clue why the lines after them did not run. */
function errexitHint({ errexit, command }: Effect<'shell'>, { code }: Exit, stderr: string): string {
  const text = command.filter((piece) => typeof piece === 'string').join('_');
  if (!errexit || code !== 1 || stderr.trim() || !/[\n;]/.test(text.trim())) return '';
  return ' It stops at the first command that fails. Put "|| true" after one that may, such as grep.';
}

/** Ends the command of a try whose process was lost. */
export async function endCommand(handle: JsonObject, { runId, key }: EffectContext): Promise<undefined> {
  await endTree({ leader: handle.leader as ProcessIdentity | undefined, marker: stepMarker(runId, key) });
}

export const shell: EffectHandler<'shell'> = {
  async run(effect, context) {
    const command = commandOf(effect, context);
    const matcher = effect.problemMatcher;
    const finder = matcher ? new (await import('../problems/find-problems.ts')).ProblemFinder(matcher) : undefined;
    let [stderrTail, printed] = ['', 0];
    const stdout = openOutput(context, (text) => finder?.add('stdout', text));
    const stderr = openOutput(context, (text) => {
      finder?.add('stderr', text);
      stderrTail = (stderrTail + text).slice(-TAIL_LENGTH);
    });
    const { outputBytes } = context.host.bounds;
    const bounded = (output: StepOutput) => (bytes: Buffer) => {
      if ((printed += bytes.length) > outputBytes) throw new EffectFailure(floodMessage(outputBytes));
      output.write(bytes);
    };
    let exit: Exit;
    try {
      exit = await runProcess({
        ...command,
        signal: context.signal,
        onStart: (leader) => context.note({ leader, ...(finder && { [GIVES_PROBLEMS]: true }) }),
        onStdout: bounded(stdout),
        onStderr: bounded(stderr),
      });
    } catch (error) {
      stdout.end();
      stderr.end();
      throw explainStart(error, effect, command);
    }
    const exitCode = exitCodeOf(exit);
    const output = {
      ...outputsOf({ stdout: stdout.end(), stderr: stderr.end() }),
      exitCode,
      ...(finder && { problems: await finder.problems(context.workspace, command.cwd, context.signal) }),
    };
    if (exitCode !== 0 && effect.failOnError !== false)
      throw new EffectFailure(exitMessage(exit, stderrTail, 'stderr') + errexitHint(effect, exit, stderrTail), output);
    return output;
  },

  recover: (_effect, handle, context) => endCommand(handle, context),
};
