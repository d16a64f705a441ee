/**
 * A replay must take the course that its journal took, so a run keeps the interpreter's revision that it started under.
 * A change that would take a stored run another way is listed here, under the first revision that is not yet released.
 */
export const since = {
  /** A workflow that failed to load is loaded again when it is next named. */
  reloadAfterFailure: 2,
  /** A pin holds in every try, item and round that its label does not single out, and a rerun enters a step to use it. */
  pinsInEveryPass: 2,
  /** An iterator's items keep the spelling of their numbers. */
  exactNumbers: 2,
  /** A shell step, and a loop's check or validation, stops at the first command that fails. */
  errexit: 2,
  /** A path into what is no map fails a condition, and two values that have no order fail a comparison. */
  strictConditions: 2,
  /** A run that fails after a timeout ends what its steps left in the background. */
  timeoutEndsLeftovers: 2,
  /** A fault of set-up fails a script, and an unknown model is one. So does a script whose calls all failed. */
  scriptsFailOpenly: 2,
  /** A script has timers, and an option that is not known is passed over. */
  timersAndOtherOptions: 2,
  /** A variable that a template names is a secret only if its name, its form or `secrets` says so. */
  plainVariables: 2,
  /** A loop is not verified while a phase's validation fails. */
  validationsBind: 2,
  /** An approval first tries the merges that wait for it, and warns of what would not land. */
  approvalsCheckMerges: 2,
  /** With `onReject: continue`, an answer always says whether it `approved`, and need not give `feedback`. */
  feedback: 2,
  /** A step that fails gives `failed` and `error`, and with `failOnError: false` the run goes on past any failure of it. */
  toleratedFailures: 2,
  /** An iterator's items may be a map of lists. */
  matrixItems: 2,
  /** A shell step has `json` and `lines`. */
  printedOutputs: 2,
};

/** A run that pins no revision has the first. */
export const LATEST_REVISION = Math.max(...Object.values(since));
