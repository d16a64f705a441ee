import { renameSync, rmSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { all, armed, gate, one, until } from './file-support.ts';

const fifty = Array.from({ length: 50 }, (_, index) => `src/${index}.ts`).sort();

describe.concurrent('file triggers', { timeout: 60_000 }, () => {
  test.for([
    ['writes the same each time', 'echo formatted > {{inputs.changedFile}}', []],
    ['never stops changing it', 'echo more >> {{inputs.changedFile}}', [expect.stringContaining('two runs')]],
  ])('a formatter that %s settles after one more run', async ([, command, warnings], context) => {
    const t = await armed(context, {}, [{ id: 'format', type: 'shell', command }]);
    for (const count of [2, 4]) {
      t.ws.write('src/a.ts', 'from elsewhere');
      await t.statuses(Array(count).fill('completed'));
      await t.quiet();
      expect(await t.runs()).toHaveLength(count);
    }
    expect((await t.runs())[0]).toMatchObject({ source: 'file', cause: 'src/a.ts changed' });
    expect(t.warnings).toEqual(warnings);
  });

  test('each edit during a run that only reads the file gives one more run, and so does a save', async (context) => {
    const read = { id: 'read', type: 'shell', command: 'cp {{inputs.changedFile}} out' };
    const t = await armed(context, {}, [read, { ...gate, command: `${gate.command}; rm go began` }]);
    let count = 0;
    async function during(edit) {
      await t.began();
      await edit();
      t.ws.write('go', '');
      count++;
      await until(async () => expect((await t.runs())[count - 1].status).toBe('completed'));
    }
    const writing = (text) => () => t.ws.write('src/a', text);
    for (const edits of [[writing('2')], [writing('3'), writing('4'), () => t.save('src/a', '5')]]) {
      t.ws.write('src/a', 'first');
      for (const edit of [...edits, () => {}]) await during(edit);
      expect(t.ws.read('out')).toBe(t.ws.read('src/a'));
    }
    await t.quiet();
    expect([(await t.runs()).length, t.warnings]).toEqual([6, []]);
  });

  test('fifty files are one run, a save by rename counts, and a deleted file does not', async (context) => {
    const t = await armed(context, {}, [all], { files: { 'src/old.ts': '', 'src/doomed.ts': '' } });
    for (const file of fifty) t.ws.write(file, 'x');
    await until(async () => expect((await t.batches()).flat().sort()).toEqual(fifty));
    const count = (await t.runs()).length;
    expect(count).toBeLessThan(4);
    rmSync(t.ws.path('src/doomed.ts'));
    renameSync(t.ws.write('src/old.ts.tmp', 'new'), t.ws.path('src/old.ts'));
    await until(async () => expect((await t.batches()).slice(count)).toEqual([['src/old.ts']]));
  });

  test.for(['queue', 'skip', 'restart', 'parallel'])('each file has its run under %s', async (overlap, context) => {
    const t = await armed(context, { overlap, event: 'file.save' }, [one]);
    const files = fifty.slice(0, 20);
    await Promise.all(files.map((file) => t.save(file)));
    await t.statuses(files.map(() => 'completed'));
    expect((await t.runs()).map(({ inputs }) => inputs.changedFile).sort()).toEqual(files);
  });

  test.for([
    ['queue', ['completed', 'completed'], [['src/a'], ['src/b', 'src/c']]],
    ['skip', ['completed'], [['src/a']]],
    ['restart', ['cancelled', 'cancelled', 'completed'], [['src/a'], ['src/a', 'src/b'], ['src/a', 'src/b', 'src/c']]],
    ['parallel', ['completed', 'completed', 'completed'], [['src/a'], ['src/b'], ['src/c']]],
  ])('changes during a run under %s', async ([overlap, statuses, batches], context) => {
    const t = await armed(context, { overlap }, [gate]);
    t.ws.write('src/a', '');
    await t.began();
    for (const file of ['src/b', 'src/c']) {
      t.ws.write(file, '');
      await t.quiet();
    }
    t.ws.write('go', '');
    await t.statuses(statuses);
    await t.ran(batches);
  });

  test('files that wait go to the workflow as it is after an edit', async (context) => {
    const t = await armed(context, {}, [gate]);
    await t.save('src/a');
    await t.began();
    await t.save('src/b');
    await t.quiet();
    const before = t.ws.read('.opencode/workflows/w.yaml');
    const file = t.ws.define('w', { trigger: { event: 'file.change', pattern: 'src/**' }, steps: [all] });
    await t.app.saved(file, before, t.ws.read('.opencode/workflows/w.yaml'));
    await t.app.firesTriggers();
    t.ws.write('go', '');
    await t.ran([['src/a'], ['src/b']]);
    expect((await t.runs())[1].workflow.steps[0].id).toBe('all');
  });

  test('a save counts once, also when the word of it comes late from another window', async (context) => {
    const t = await armed(context, {});
    const other = await t.ws.open({ recover: true });
    expect(await other.firesTriggers()).toBe(false);
    await other.fileSaved(t.ws.write('src/a', 'x'));
    await t.ran([['src/a']]);
    await t.quiet();
    await t.quiet();
    await t.ran([['src/a']]);
  });

  test('file.save ignores other writes', async (context) => {
    const t = await armed(context, { event: 'file.save' });
    t.ws.write('src/a', '');
    await t.save('src/b');
    await t.quiet();
    await t.ran([['src/b']]);
  });

  test('a chain of runs is cut off, and its last file goes with the next save', async (context) => {
    const t = await armed(context, {}, [{ id: 'more', type: 'shell', command: 'mktemp src/XXXXXX' }]);
    await t.save('src/a');
    await until(() => expect(t.warnings).toEqual([expect.stringContaining('fired each other')]));
    expect(await t.runs()).toHaveLength(10);
    await t.save('src/a');
    await until(async () => expect((await t.batches())[10]).toHaveLength(2));
  });

  test('a run that cannot start is reported once', async (context) => {
    const t = await armed(context, {});
    const trigger = { event: 'file.save', pattern: 'lib/*' };
    await t.app.enable(t.ws.define('needy', { trigger, inputs: { changedFile: 'number' }, steps: [one] }));
    await t.app.firesTriggers();
    await Promise.all([t.save('lib/a'), t.save('lib/b')]);
    await t.quiet();
    expect(t.warnings).toEqual([expect.stringContaining('could not start "needy"')]);
  });
});

test.concurrent.for(['queue', 'skip', 'restart'])(
  'files that wait under %s outlast their window',
  async (overlap, context) => {
    const steps = [one, { ...gate, idempotent: true }];
    const { ws, app, save, began } = await armed(context, { event: 'file.save', overlap }, steps);
    await Promise.all([save('src/a'), save('src/b')]);
    await began();
    // This one is still in its debounce.
    await save('src/c');
    await app.close();
    ws.write('go', '');
    const expected = ['src/a', 'src/b', ...(overlap === 'skip' ? [] : ['src/c'])];
    for (let windows = 0; windows < 2; windows++) {
      const next = await ws.open({ recover: true });
      await next.firesTriggers();
      await until(async () => {
        const runs = (await next.runs({ workflowId: 'w' })).reverse();
        expect(runs.map(({ cause }) => cause)).toEqual(expected.map((file) => `${file} saved`));
        expect(runs.map(({ status }) => status)).toEqual(expected.map(() => 'completed'));
      });
      await next.close();
    }
  },
);
