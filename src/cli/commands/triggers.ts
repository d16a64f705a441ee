import { isAbsolute } from 'node:path';
import type { WorkflowEntry } from '../../app/api.ts';
import { databaseFaultIn } from '../../model/database-faults.ts';
import { BatonError, isError } from '../../model/errors.ts';
import type { CommandResult, CommandContext } from '../command-context.ts';
import { plain, table, printStatus } from '../output/text.ts';
import { triggerTexts } from '../output/trigger.ts';
import { stoppingOnSignal } from '../signals.ts';
import { workflowNamed } from './workflows.ts';

/** A definition in code is known only once it has been loaded. */
async function enableAll({ app }: CommandContext): Promise<WorkflowEntry[]> {
  const wanted = (await app.workflows()).filter(({ module, triggers }) => module ?? triggers);
  await app.enable(wanted.map(({ file }) => file));
  for (const { file, module } of wanted) if (module) await app.check(file);
  return app.workflows();
}

export async function serve(context: CommandContext): Promise<CommandResult> {
  let stop!: () => void;
  const stopped = new Promise<void>((resolve) => (stop = resolve));
  process.once('SIGINT', stop);
  let fault: BatonError | undefined;
  // Ending with an error lets a service manager start it again, on the database that is there now.
  context.app.watch((change) => {
    const told = change.type === 'error' ? databaseFaultIn(change.message) : undefined;
    if (told?.code !== 'database-gone') return;
    fault = told;
    stop();
  });
  const entries = await enableAll(context);
  const leads = await context.app.firesTriggers();
  const rows = entries.flatMap(({ id, triggers, problems }) => {
    const error = problems.find(isError);
    if (error) return [[plain(id), `cannot run: ${plain(error.message)}`]];
    return triggerTexts({ triggers }).map((text) => [plain(id), text]);
  });
  printStatus(table(rows) || 'No workflow has a trigger.');
  const armed = entries.some(({ triggers }) => triggers);
  if (armed && !leads) printStatus('Another Baton fires these for now. This one takes over when that closes.');
  printStatus('Serving. Press Ctrl+C to stop.');
  // Baton's own timers are all unref'd, so this one keeps the process alive.
  const awake = setInterval(() => undefined, 2 ** 30);
  await stoppingOnSignal(stop, stopped).finally(() => clearInterval(awake));
  if (fault) throw fault;
  return { json: { stopped: true }, text: () => '' };
}

export async function enable({ app }: CommandContext, name: string): Promise<CommandResult> {
  if (process.env.BATON_AGENT)
    throw new BatonError('needs-person', 'Only a person can enable a workflow. Ask them to.');
  const named = workflowNamed(name);
  const { id } = await app.definition(named);
  const file = isAbsolute(named) ? named : (await app.workflows()).find((entry) => entry.id === named)?.file;
  if (file) await app.enable(file);
  return { json: { workflowId: id, enabled: true }, text: () => `Enabled ${plain(id)}.` };
}

export const pausing =
  (paused: boolean) =>
  async ({ app }: CommandContext, name: string): Promise<CommandResult> => {
    const { id } = await app.definition(workflowNamed(name));
    await app.pause(workflowNamed(name), paused);
    return { json: { workflowId: id, paused }, text: () => `${paused ? 'Paused' : 'Unpaused'} ${plain(id)}.` };
  };

export const archiving =
  (archived: boolean) =>
  async ({ app }: CommandContext, name: string): Promise<CommandResult> => {
    const named = workflowNamed(name);
    const id = isAbsolute(named) ? (await app.check(named)).id : named;
    await app.archive(id, archived);
    const text = archived
      ? `Archived ${id}. Its runs are kept, and "baton unarchive ${id}" brings it back.`
      : `Unarchived ${id}.`;
    return { json: { workflowId: id, archived }, text: () => plain(text) };
  };

export async function webhook(
  { app }: CommandContext,
  name: string,
  options: { regenerate?: boolean },
): Promise<CommandResult> {
  const address = await app.webhook(workflowNamed(name), { regenerate: options.regenerate });
  return { json: address, text: () => address.curl };
}
