import { isObject, type Json, type JsonObject, type Path } from '../../model/json.ts';
import { ORCHESTRATOR, VERIFY_PHASE, type Phase } from '../../model/steps/loop.ts';
import { placeholdersOf } from '../../model/templates/template.ts';
import type { Checker } from './findings.ts';

/** Elsewhere a null is a key left out. Here it must also undo an inherited agent, so it is spelt out. */
export function keepNullAgents(source: JsonObject): JsonObject {
  const spelt = (phase: Json): Json =>
    isObject(phase) && phase.agent === null && !phase.loop && phase.id !== VERIFY_PHASE
      ? { ...phase, agent: ORCHESTRATOR }
      : phase;
  return Array.isArray(source.phases) ? { ...source, phases: source.phases.map(spelt) } : source;
}

export function refuseTemplate(command: string | undefined, path: Path, checker: Checker): void {
  for (const { start, end } of placeholdersOf(command ?? '')) {
    const message = `"${path.at(-1)}" is run as it is written, so it cannot hold a {{ }} value. Write the command out.`;
    checker.add({ code: 'bad-template', message, path, within: [command!.slice(start, end)] });
  }
}

/** What can be known of a loop's phases without the loops that it names. */
export function checkPhases(
  { loop, phases = [] }: { loop?: string; phases?: Phase[] },
  at: Path,
  checker: Checker,
): void {
  if (loop === undefined && phases.every(({ id }) => id === VERIFY_PHASE)) {
    const message = 'A loop needs a phase that does the work, or another loop to take its phases from.';
    checker.add({ code: 'missing-key', message, path: [...at, 'phases'], atKey: true });
  }
  phases.forEach((phase, index) => {
    const path = [...at, 'phases', index];
    const refuse = (names: (keyof Phase)[], why: string): void => {
      for (const name of names.filter((each) => phase[each] !== undefined))
        checker.add({ code: 'bad-value', message: `${why} Remove "${name}".`, path: [...path, name], atKey: true });
    };
    if (phases.slice(0, index).some(({ id }) => id.toLowerCase() === phase.id.toLowerCase())) {
      const message = `Another phase has the id "${phase.id}". Rename one of them.`;
      checker.add({ code: 'duplicate-id', message, path: [...path, 'id'] });
    }
    if (phase.id === VERIFY_PHASE)
      refuse(['loop', 'contract', 'validation', 'after'], 'The verifier comes last, only reads, and gives a verdict.');
    else if (phase.loop !== undefined)
      refuse(['agent', 'model', 'contract'], 'This phase runs a loop, which has agents and answers of its own.');
    refuseTemplate(phase.validation, [...path, 'validation'], checker);
  });
}
