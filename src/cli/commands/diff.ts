import { NOTHING_CHANGED } from '../../model/run/file-changes.ts';
import type { CommandResult, CommandContext } from '../command-context.ts';
import { plain, styled, printStatus } from '../output/text.ts';

function coloured(line: string): string {
  if (/^(diff |--- |\+\+\+ |# )/.test(line)) return styled('bold', line);
  if (line.startsWith('@@')) return styled('cyan', line);
  return /^[+-]/.test(line) ? styled(line.startsWith('+') ? 'green' : 'red', line) : line;
}

/** Into a pipe the diff goes as git wrote it, carriage returns and all, so that it still applies unless a secret was masked. */
export async function diff({ app, json }: CommandContext, runId: string): Promise<CommandResult> {
  const changes = await app.changes(runId, { diff: true });
  const note = changes.sets.length === 0 ? NOTHING_CHANGED : changes.warning;
  if (note && !json) printStatus(plain(note));
  const parts = changes.sets.map((set) => `${set.branch ? `# In the worktree of ${set.branch}\n` : ''}${set.diff}`);
  const text = parts.join('').replace(/\n$/, '');
  return {
    json: changes,
    text: () => (process.stdout.isTTY ? plain(text).split('\n').map(coloured).join('\n') : text),
  };
}
