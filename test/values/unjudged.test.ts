import { expect, test } from 'vitest';
import { sh } from '../support/steps.ts';
import { workspace } from '../support/workspace.ts';

test('a condition on an output that the step can never have fails, and one that it merely lacks is false', async () => {
  const when = (condition) => workspace().run([sh('a', 'true'), sh('b', 'true', { condition })]);
  expect((await when('{{steps.a.verdict == "No"}}')).error).toContain('{{steps.a.verdict}} has no value');
  for (const condition of ['{{steps.a.problems}}', '{{steps.a.verdict ?? false}}'])
    expect((await when(condition)).steps.b.status).toBe('skipped');
});

test('bash stops at a failure inside a substitution', async () => {
  const { status } = await workspace().run([sh('a', 'x=$(cd nope; pwd)\necho $x', { shell: 'bash' })]);
  expect(status).toBe('failed');
});

test('another word for inputs, with a real input, is a problem', async () => {
  const definition = { inputs: { dir: 'string' }, steps: [sh('a', 'echo {{args.dir}}')] };
  await expect(workspace().run(definition, { dir: 'x' })).rejects.toThrow('Did you mean {{inputs.dir}}?');
});
