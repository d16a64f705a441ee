import { setTimeout as sleep } from 'node:timers/promises';
import { isNamed } from '../../app/runs/state-cache.ts';
import { BatonError, offer } from '../../model/errors.ts';
import { hasEnded } from '../../model/run/events.ts';
import type { StepView } from '../../model/run/fold-run.ts';
import { isOfWorktree, itemKey, labelOf, parentOf, pathOf, stepIdOf, type Key } from '../../model/run/keys.ts';
import { shortId } from '../../model/run/summary.ts';
import { sections, stepsIn } from '../../model/workflow/workflow.ts';
import { titleOf } from '../../views/labels.ts';
import { RunTree } from '../../views/run-tree.ts';
import type { CommandResult, CommandContext } from '../command-context.ts';
import { LogPrinter } from '../output/log-printer.ts';
import { plain, printStatus } from '../output/text.ts';
import { originFinder } from './reused-from.ts';

const POLL_MS = 100;

/** Whether `name` means this step, or a step or an item that contains it. */
function isMeant(key: Key, name: string): boolean {
  if (isNamed(key, name) || pathOf(key) === name || (stepIdOf(key) === name && !isOfWorktree(key))) return true;
  const parent = parentOf(key);
  if (!parent) return false;
  return (parent.item !== undefined && itemKey(labelOf(parent.key), parent.item) === name) || isMeant(parent.key, name);
}

export async function logs(
  { app, json }: CommandContext,
  id: string,
  name: string | undefined,
  { follow }: { follow?: boolean },
): Promise<CommandResult> {
  const { runId, workflow } = await app.run(id);
  const tree = new RunTree();
  const { state } = tree;
  const printer = new LogPrinter(json, name);
  /** How far each try's log is printed. */
  const offsets = new Map<Key, number>();
  const unfinished = new Set<Key>();
  let [found, namedHasEnded] = [false, false];

  const originOf = originFinder(app);
  const notes = new Set<string>();
  const note = (text: string): void => {
    if (!notes.has(text)) printStatus(text);
    notes.add(text);
  };

  async function print(step: StepView): Promise<void> {
    const origin = await originOf(runId, step);
    const earlier = shortId(origin.runId);
    if (step.detail?.pinned) note(`"${plain(pathOf(step.key))}" was pinned, and did not run.`);
    if (step.detail?.reused)
      note(
        origin.step
          ? `Showing the logs of run ${earlier} for the steps reused from it.`
          : `The logs of steps reused from run ${earlier} are gone.`,
      );
    if (origin.step) await printTries(origin.runId, origin.step);
  }

  async function printTries(runId: string, step: StepView): Promise<void> {
    for (const [index, { key }] of step.tries.entries()) {
      // Only what is there now, or a step that prints without end would starve the others.
      for (let size = Infinity, from = offsets.get(key) ?? 0; from < size && !printer.readerLeft;) {
        const chunk = await app.log(runId, key, from);
        if (chunk.end === from) break;
        await printer.print(key, titleOf(step.key, tree), index + 1, chunk.text);
        size = Math.min(size, chunk.size);
        offsets.set(key, (from = chunk.end));
      }
    }
  }

  /** A service that is named goes on logging while its run waits. */
  async function followsService(): Promise<boolean> {
    const named = name === undefined ? [] : [...unfinished].filter((key) => tree.at(key)!.detail?.service);
    const services = named.length > 0 ? (await app.report(runId)).services : undefined;
    return named.some((key) => services?.[labelOf(key)]?.status === 'serving');
  }

  for (;;) {
    const stranded = follow && (await app.isStranded(runId));
    for (const key of await tree.catchUp(app, runId)) {
      const step = tree.at(key)!;
      if (
        name === undefined ||
        isMeant(key, name) ||
        [step.detail?.call?.label, titleOf(step.key, tree)].includes(name)
      )
        unfinished.add(key);
    }
    for (const key of unfinished) {
      const step = tree.at(key)!;
      found = true;
      await print(step);
      if (!hasEnded(step.status) || step.detail?.service?.status === 'serving') continue;
      unfinished.delete(key);
      namedHasEnded ||= labelOf(key) === name;
    }
    if (!follow || namedHasEnded || printer.readerLeft || hasEnded(state.status)) break;
    const isAtRest = stranded || state.status === 'suspended';
    if (isAtRest && !(await followsService())) {
      printStatus(`The run ${stranded ? 'has lost its process' : 'is waiting for a person'}. See: baton status ${id}`);
      break;
    }
    await sleep(POLL_MS);
  }

  if (name !== undefined && !found) {
    const declared = sections.flatMap((section) => stepsIn(workflow, section).map((step) => step.id));
    const known = [...new Set([...declared, ...tree.all().map((step) => titleOf(step.key, tree))])];
    if (!declared.includes(name))
      throw new BatonError('unknown-step', `No step "${name}" has started in this run.${offer(name, known)}`);
  }
  if (offsets.size === 0 && notes.size === 0)
    printStatus(name === undefined || found ? 'Nothing was printed.' : `"${plain(name)}" has not started.`);
  await printer.end();
  return { json: undefined, text: () => '' };
}
