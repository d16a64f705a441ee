/** Git gives these to a hook, and they would point every git command at that hook's repository, index or settings. */
const OF_A_REPOSITORY =
  /^GIT_(DIR|(IMPLICIT_)?WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|QUARANTINE_PATH|NAMESPACE|(GRAFT|SHALLOW)_FILE|REFLOG_ACTION|CONFIG_PARAMETERS|\w+_PATHSPECS)$/i;
/** In a commit's hook, these describe that commit. Anywhere else they are the user's own settings. */
const OF_A_COMMIT = /^GIT_(AUTHOR_(NAME|EMAIL|DATE)|EDITOR)$/i;

function isCallers(name: string, env: NodeJS.ProcessEnv): boolean {
  return OF_A_REPOSITORY.test(name) || (env.GIT_INDEX_FILE !== undefined && OF_A_COMMIT.test(name));
}

/** The variables that git set for the hook or alias that started Baton. */
export const callerVariables = (env: NodeJS.ProcessEnv): NodeJS.ProcessEnv =>
  Object.fromEntries(Object.entries(env).filter(([name]) => isCallers(name, env)));

/** The environment for whatever works in another work tree than the caller's. Settings such as `GIT_SSH_COMMAND` stay. */
export const withoutCallerVariables = (env: NodeJS.ProcessEnv): NodeJS.ProcessEnv =>
  Object.fromEntries(Object.entries(env).filter(([name]) => !isCallers(name, env)));
