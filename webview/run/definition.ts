import { editor } from '../connect.ts';
import { showPast } from '../document.ts';
import { host } from '../host.ts';
import { useRun } from './run-store.ts';

/** Draws the run's own definition, read-only, or goes back to the file with the run laid over it. */
export async function drawAsItRan(past: boolean): Promise<void> {
  const { runId } = useRun.getState();
  const text = past && runId ? await host.runText(runId) : undefined;
  if (runId !== useRun.getState().runId) return;
  editor.setState({ runId, overFile: text === undefined });
  await showPast(text);
}

/** Checks whether the file still has the run's steps. That changes what is drawn only if `asItRan` is given. */
export async function compareWithFile(asItRan?: boolean): Promise<void> {
  const { runId } = useRun.getState();
  const facts = runId === undefined ? undefined : await host.runFacts(runId);
  if (runId !== useRun.getState().runId) return;
  useRun.setState({ facts });
  if (asItRan !== undefined) await drawAsItRan(facts?.file === 'gone' || (asItRan && facts?.file === 'changed'));
}
