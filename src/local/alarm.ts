/** Timers pause while a machine sleeps, so the wall clock is checked again this often. */
const CHECK_MS = 1000;

/** Calls `onDue` at a wall-clock time, at once if that has passed. Returns the function that cancels it. */
export function setAlarm(time: number, onDue: () => void): () => void {
  let timer: NodeJS.Timeout | undefined;
  const check = (): void => {
    const left = time - Date.now();
    if (left > 0) timer = setTimeout(check, Math.min(left, CHECK_MS));
    else onDue();
  };
  check();
  return () => clearTimeout(timer);
}
