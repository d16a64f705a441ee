import { condition } from '@temporalio/workflow';

/** A workflow has no `setImmediate`, but Temporal looks at conditions only once all promise callbacks have run. */
export function turns(): (task: () => void) => void {
  let tasks: (() => void)[] = [];
  void (async () => {
    for (;;) {
      await condition(() => tasks.length > 0);
      const due = tasks;
      tasks = [];
      for (const task of due) {
        await condition(() => true);
        task();
      }
    }
  })();
  return (task) => void tasks.push(task);
}
