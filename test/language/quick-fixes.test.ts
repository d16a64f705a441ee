import { expect, test } from 'vitest';
import { quickFixes } from '../../src/language/assist/quick-fixes.ts';
import { applyEdits } from '../../src/language/edit/text/source.ts';
import { loadText } from '../../src/language/load.ts';

const HEAD = `inputs:
  dry: boolean
  branch: string
  size: { type: number }
steps:
  - { id: a, type: shell, command: pwd }
`;
const withCondition = (condition) => `${HEAD}  - id: b\n    type: suspend\n    condition: "${condition}" # why\n`;
const withCommand = (command) => `${HEAD}  - id: b\n    type: shell\n    command: ${command}\n`;
const fixesOf = (text) => quickFixes(text, 'yaml', { start: 0, end: text.length });

async function expectFix(text, fixed) {
  expect((await fixesOf(text)).map(({ edits }) => applyEdits(text, edits))).toEqual([fixed]);
  expect((await loadText(fixed, 'yaml', 'w')).problems).toEqual([]);
}

test.each([
  ['{{inputs.dry}} == True', '{{inputs.dry == true}}'],
  ['{{inputs.dry == FALSE}}', '{{inputs.dry == false}}'],
  ['{{inputs.dry}} != no', '{{inputs.dry != false}}'],
  ['{{inputs.dry}} = 1', '{{inputs.dry == true}}'],
  ['{{inputs.branch}} == no', "{{inputs.branch == 'no'}}"],
  ['{{steps.a.stdout}} == True', "{{(steps.a.stdout == true || steps.a.stdout == 'True')}}"],
  ['{{inputs.size}} != None', '{{inputs.size != null}}'],
  ['{{inputs.branch}} == release/next', "{{inputs.branch == 'release/next'}}"],
  ['{{inputs.branch == release/next}}', "{{inputs.branch == 'release/next'}}"],
  [
    "'{{inputs.branch}}' == 'a or b' OR {{inputs.branch}} == in-or-out",
    "{{inputs.branch == 'a or b' || inputs.branch == 'in-or-out'}}",
  ],
  ['{{inputs.branch}} == 1.10 and {{inputs.size}} > 1.10', "{{inputs.branch == '1.10' && inputs.size > 1.10}}"],
  ['not {{inputs.branch}} == main and not ({{inputs.dry}})', "{{!(inputs.branch == 'main') && !(inputs.dry)}}"],
  ["{{inputs.branch == 'main'}", "{{inputs.branch == 'main'}}"],
  ["{{inputs.branch == 'main'", "{{inputs.branch == 'main'}}"],
  ['{inputs.dry}}', '{{inputs.dry}}'],
])('the condition %s becomes %s', (condition, fixed) => expectFix(withCondition(condition), withCondition(fixed)));

test.each([
  'v{{inputs.branch}} == v1',
  "'v{{inputs.branch}}' == v1",
  '{{inputs.branch}} contains x or {{inputs.dry}}',
  '{{inputs.branch}} == step.a.stdout',
  '{{inputs.size + 1 > 2}}',
  '{{inputs.dry}} and ready',
])('no fix guesses at %s', async (condition) => expect(await fixesOf(withCondition(condition))).toEqual([]));

test.each([
  [withCommand('echo {{inputs.branch} {{run.id}}'), withCommand('echo {{inputs.branch}} {{run.id}}')],
  [withCommand('echo "{{inputs.branch", ${HOME}'), withCommand('echo "{{inputs.branch}}", ${HOME}')],
  [withCommand('echo {{env.TO ?? main}}'), withCommand("echo {{env.TO ?? 'main'}}")],
  [HEAD.replace('string', 'strng'), HEAD],
  [HEAD.replace('number', 'nmber'), HEAD],
  [
    `${HEAD}  - { id: b, type: suspend, resumeSchema: { to: strng } }`,
    `${HEAD}  - { id: b, type: suspend, resumeSchema: { to: string } }`,
  ],
  [`${HEAD}  - { id: a, type: suspend } # again`, `${HEAD}  - { id: a-2, type: suspend } # again`],
  [
    withCommand('echo {{inputs.pkg.name}}'),
    withCommand('echo {{inputs.pkg.name}}').replace('steps:', '  pkg: object\n$&'),
  ],
])('fix %# mends the one mistake', expectFix);
