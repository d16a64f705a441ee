import { condition } from '@temporalio/workflow';

/**
 * Waits until `holds` is true with no promise callback left to run, or gives false after `ms`. That is when Temporal
 * looks at conditions, but for one look as it is given them, which must therefore not count.
 */
export async function atRest(holds: () => boolean, ms?: number): Promise<boolean> {
  let given = false;
  const check = (): boolean => given && holds();
  const waiting = ms === undefined ? condition(check) : condition(check, ms);
  given = true;
  return (await waiting) !== false;
}

/** Stands for `setImmediate`, which a workflow does not have. */
export function turns(): (task: () => void) => void {
  let tasks: (() => void)[] = [];
  void (async () => {
    for (;;) {
      await condition(() => tasks.length > 0);
      const due = tasks;
      tasks = [];
      for (const task of due) {
        await atRest(() => true);
        task();
      }
    }
  })();
  return (task) => void tasks.push(task);
}
