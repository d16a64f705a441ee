/** A shell step. */
export const sh = (id, command, more = {}) => ({ id, type: 'shell', command, ...more });

/** Shell text that waits for a file, and fails if it has not come in half a minute. */
export const untilFile = (name) =>
  `n=0; until [ -e ${name} ]; do n=$((n+1)); [ $n -lt 1500 ] || exit 99; sleep 0.02; done`;

/** An eval step. */
export const js = (id, script, more = {}) => ({ id, type: 'eval', script, ...more });
