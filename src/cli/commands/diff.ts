import { BatonError } from '../../model/errors.ts';
import { NOTHING_CHANGED } from '../../model/run/file-changes.ts';
import { sharedNote } from '../../views/checkpoints.ts';
import { exitCodes, type CommandResult, type CommandContext } from '../command-context.ts';
import { plain, styled, printStatus } from '../output/text.ts';

function coloured(line: string): string {
  if (/^(diff |--- |\+\+\+ |# )/.test(line)) return styled('bold', line);
  if (line.startsWith('@@')) return styled('cyan', line);
  return /^[+-]/.test(line) ? styled(line.startsWith('+') ? 'green' : 'red', line) : line;
}

/** Into a pipe the diff goes as git wrote it, carriage returns and all, so that it still applies unless a secret was masked. */
export async function diff(
  { app, json }: CommandContext,
  runId: string,
  step: string | undefined,
  { previous }: { previous?: boolean },
): Promise<CommandResult> {
  if (previous && step === undefined)
    throw new BatonError('bad-usage', '--previous needs a step, whose tries it compares.');
  const ofStep = step === undefined ? undefined : await app.stepChanges(runId, step, { diff: true, previous });
  const changes = ofStep ?? (await app.changes(runId, { diff: true }));
  const nothing = previous
    ? 'Both tries left the same files.'
    : ofStep
      ? `"${ofStep.name}" has changed no file.`
      : NOTHING_CHANGED;
  const notes = [
    changes.sets.length === 0 && !ofStep?.isIncomplete && nothing,
    changes.warning,
    ofStep && sharedNote(ofStep),
  ];
  for (const note of notes) if (note && !json) printStatus(plain(note));
  const parts = changes.sets.map((set) => `${set.branch ? `# In the worktree of ${set.branch}\n` : ''}${set.diff}`);
  const text = parts.join('').replace(/\n$/, '');
  return {
    json: changes,
    code: ofStep?.isIncomplete ? exitCodes.failed : exitCodes.ok,
    text: () => (process.stdout.isTTY ? plain(text).split('\n').map(coloured).join('\n') : text),
  };
}
