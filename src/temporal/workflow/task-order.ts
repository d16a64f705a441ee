import { condition } from '@temporalio/workflow';

/**
 * Waits until `holds` is true with no promise callback left to run, or gives false after `ms`. Temporal checks conditions
 * at that point, but also once as they are registered, and that first check must not count.
 */
export async function whenSettled(holds: () => boolean, ms?: number): Promise<boolean> {
  let given = false;
  const check = (): boolean => given && holds();
  const waiting = ms === undefined ? condition(check) : condition(check, ms);
  given = true;
  return (await waiting) !== false;
}

/** Replaces `setImmediate`, which a workflow does not have. */
export function immediates(): (task: () => void) => void {
  let tasks: (() => void)[] = [];
  void (async () => {
    for (;;) {
      await condition(() => tasks.length > 0);
      const due = tasks;
      tasks = [];
      for (const task of due) {
        await whenSettled(() => true);
        task();
      }
    }
  })();
  return (task) => void tasks.push(task);
}
