/** Timers stand still while a machine sleeps, so the time of day is looked at again this often. */
const LOOK_MS = 1000;

/** Rings at a time of day, at once if that has passed. Returns the function that calls it off. */
export function setAlarm(time: number, ring: () => void): () => void {
  let timer: NodeJS.Timeout | undefined;
  const look = (): void => {
    const left = time - Date.now();
    if (left > 0) timer = setTimeout(look, Math.min(left, LOOK_MS));
    else ring();
  };
  look();
  return () => clearTimeout(timer);
}
