/** A shell step. */
export const sh = (id, command, more = {}) => ({ id, type: 'shell', command, ...more });

/** Shell text that waits for a file, and fails if it has not come in half a minute. */
export const untilFile = (name) =>
  `n=0; until [ -e ${name} ]; do n=$((n+1)); [ $n -lt 1500 ] || exit 99; sleep 0.02; done`;

/** An eval step. */
export const js = (id, script, more = {}) => ({ id, type: 'eval', script, ...more });

/** A repeat step, of five rounds at most. */
export const repeat = (id, runSteps, more = {}) => ({ id, type: 'repeat', max: 5, runSteps, ...more });

/** A branch step. Each case is its `when`, and then its steps. */
export const branch = (id, cases, more = {}) => ({
  id,
  type: 'branch',
  cases: Object.entries(cases).map(([name, [when, ...runSteps]]) => ({ id: name, when, runSteps })),
  ...more,
});

/** An approval whose rejection carries feedback. */
export const feedbackGate = { id: 'gate', type: 'suspend', onReject: 'continue', resumeSchema: { feedback: 'string' } };
