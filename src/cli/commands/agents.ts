import { applyChanges, planConnection, type Connection, type FileChange } from '../../agent-tools/connect/connect.ts';
import { readLink, writeLink } from '../../agent-tools/connect/link.ts';
import { findOpenCode, versionOf } from '../../agents/opencode/find.ts';
import { resolveSettings, settingsAsEnv } from '../../app/settings.ts';
import { codeOf } from '../../model/errors.ts';
import { thisMachine } from '../../system/find-program.ts';
import type { CommandResult } from '../command-context.ts';
import { plain, printStatus } from '../output/text.ts';
import { leaveOnSignal } from '../signals.ts';

/** Standard output belongs to the protocol. */
export async function mcp(root: string): Promise<void> {
  const editor = readLink()?.settings;
  // Steps that an agent starts inherit this, so that they cannot answer an approval either.
  const env = { ...settingsAsEnv(editor?.[root] ?? editor?.['*'] ?? {}), ...process.env, BATON_AGENT: '1' };
  const [{ openApp }, { serveMcp }] = await Promise.all([
    import('../../app/open-app.ts'),
    import('../../agent-tools/mcp-server.ts'),
  ]);
  const app = await openApp({ root, env });
  leaveOnSignal(app);
  app.watch((change) => change.type === 'error' && printStatus(plain(change.message)), { workflows: false });
  await serveMcp(app).finally(() => app.close());
}

/** OpenCode 2 does not load the plugins of OpenCode 1. With none installed yet, 1 is what Baton advises. */
async function wayIn(root: string): Promise<Connection['through']> {
  const { env } = process;
  const { opencodePath } = resolveSettings(env);
  try {
    const program = findOpenCode(opencodePath, root, thisMachine(env));
    return Number.parseInt(await versionOf(program, env, new AbortController().signal)) > 1 ? 'mcp' : 'plugin';
  } catch (error) {
    if (opencodePath || codeOf(error) !== 'opencode-missing') throw error;
    printStatus('OpenCode was not found, so this is for OpenCode 1. If you install OpenCode 2, connect again.');
    return 'plugin';
  }
}

/** Only the new lines, since the rest of a configuration may hold keys. */
async function changeText({ file, before, after }: FileChange, dryRun: boolean): Promise<string> {
  if (!dryRun) return `${before === undefined ? 'Created' : 'Changed'} ${file}`;
  if (file.endsWith('.js')) return `Would write ${file}`;
  const { diffWordsWithSpace } = await import('diff');
  const added = diffWordsWithSpace(before ?? '', after).flatMap((part) => (part.added ? part.value : []));
  return `Would ${before === undefined ? 'create' : 'add to'} ${file}:\n${added.join('').replace(/^,?\r?\n|\s+$/g, '')}`;
}

export async function connect(root: string, options: { global?: boolean; dryRun?: boolean }): Promise<CommandResult> {
  const { dryRun = false } = options;
  const { config, through, changes } = planConnection(options.global ? undefined : root, await wayIn(root));
  if (!dryRun) {
    await writeLink({ ...readLink(), node: process.execPath, dist: import.meta.dirname });
    await applyChanges(changes);
  }
  const lines = await Promise.all(changes.map((change) => changeText(change, dryRun)));
  const gained = through === 'plugin' ? 'the workflow tool and /workflow' : "Baton's MCP server";
  if (changes.length === 0) lines.push(`${config} is connected already.`);
  else if (!dryRun) lines.push(`Restart OpenCode to get ${gained}.`);
  return {
    json: { config, through, dryRun, changed: changes.map(({ file }) => file) },
    text: () => plain(lines.join('\n')),
  };
}
