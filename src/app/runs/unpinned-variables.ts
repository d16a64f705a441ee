import { namesReadBy } from '../../effects/shell/read-variables.ts';
import { stepsOfType, type Workflow } from '../../model/workflow/workflow.ts';
import { differsFromPinned } from '../../store/start-environment.ts';

const SAME_FOR_A_USER = /^(HOME|USER|LOGNAME|PATH|SHELL|LANG)$/;

/** A run of format 1 stored no variables. These are those that its commands name, and would get from `env` unchecked. */
export function unpinnedVariables(workflow: Workflow, env: NodeJS.ProcessEnv): string[] {
  const names = stepsOfType(workflow, 'shell').flatMap(([{ command, env: own = {} }]) =>
    namesReadBy({ command: [command] }).filter((name) => !Object.hasOwn(own, name)),
  );
  return [...new Set(names)].filter((name) => !SAME_FOR_A_USER.test(name) && differsFromPinned(name, null, env));
}
