import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { draw } from '../../src/diagram/draw.ts';
import { assistant } from '../../src/language/assist/assistant.ts';
import { changeFor } from '../../src/language/edit/edits-for.ts';
import { applyEdits } from '../../src/language/edit/text/source.ts';

const text = `inputs: { who: string, model: string, where: string }
defaults: { model: '{{inputs.model}}', env: { AT: '{{inputs.where}}' } }
worktree: { branch: 'at/{{inputs.where}}' }
steps:
  - { id: plan, type: shell, command: ls }
  - { id: other, type: shell, command: ls }
  - { id: ask, type: agent, promptFile: p/ask.md, after: [] }
  - { id: work, type: loop, goal: x, after: [], phases: [{ id: do, promptFile: p/do.md }] }
`;
const prompts = { 'p/ask.md': 'Tell {{inputs.who}} of {{steps.plan.stdout}}', 'p/do.md': '{{steps.ask.response}}' };
const change = (intent) => changeFor(text, 'yaml', intent, prompts);
const edited = (intent) => applyEdits(text, change(intent).edits);
const rename = (id) => ({ kind: 'renameStep', list: ['steps'], id, to: 'next' });

test.each([
  [rename('plan'), 'p/ask.md has {{steps.plan.stdout}}, which would have to be {{steps.next.stdout}}.'],
  [rename('ask'), 'p/do.md has {{steps.ask.response}}'],
  [{ kind: 'renameInput', name: 'who', to: 'whom' }, 'p/ask.md has {{inputs.who}}'],
  [{ kind: 'wrapSteps', paths: [['steps', 0]], step: { id: 'each', type: 'iterator' } }, 'p/ask.md has'],
  [{ kind: 'extractSteps', paths: [['steps', 2]], id: 'part' }, ' has {{steps.'],
  [{ kind: 'connect', list: ['steps'], from: 'ask', to: 'plan' }, 'would wait for each other'],
])('an edit that would break a prompt file is refused: %j', (intent, message) => {
  expect(() => change(intent)).toThrow(message);
});

test('any other edit leaves no trace of the prompts', () => {
  expect(edited(rename('other'))).toBe(text.replace('id: other', 'id: next'));
  expect(edited({ kind: 'duplicateSteps', paths: [['steps', 2]] })).not.toMatch(/\$prompt|Tell/);
  const { created } = change({ kind: 'extractSteps', paths: [0, 1, 2, 3].map((at) => ['steps', at]), id: 'part' });
  expect(created.text).not.toMatch(/\$prompt|Tell/);
  expect(parse(created.text).inputs).toHaveProperty('who');
});

test('F2 refuses likewise, and goes through once the prompt has the new name', () => {
  const at = text.indexOf('plan');
  expect(() => assistant.rename(text, 'yaml', at, 'next', prompts)).toThrow('p/ask.md');
  expect(assistant.rename(text, 'yaml', at, 'next', { 'p/ask.md': '{{steps.next.stdout}}' })).toHaveLength(1);
});

test('defaults and a worktree follow a renamed input, and complete it', () => {
  const labels = assistant.complete(text, 'yaml', text.indexOf('.where') + 1).map(({ label }) => label);
  expect(labels).toEqual(['who', 'model', 'where']);
  expect(edited({ kind: 'renameInput', name: 'where', to: 'place' })).toBe(text.replaceAll('where', 'place'));
});

test('extracted steps keep their defaults, with the inputs that those read', () => {
  const { created } = change({ kind: 'extractSteps', paths: [['steps', 1]], id: 'part' });
  expect(parse(created.text)).toMatchObject({
    inputs: { model: 'string', where: 'string' },
    defaults: parse(text).defaults,
  });
});

test("a prompt's templates draw links, and its text is no field of a box", () => {
  const { links, boxes } = draw(text, 'yaml', undefined, undefined, prompts);
  expect(links.filter(({ kind }) => kind === 'template').map(({ id }) => id)).toEqual(['plan->ask', 'ask->work']);
  expect(boxes.slice(1).map(({ fields }) => fields)).toEqual(parse(text).steps);
});

test('the path is a link and is completed, and so are the templates in its file', () => {
  const links = assistant.promptLinks(text, 'yaml');
  expect(links.map(({ start, end }) => text.slice(start, end))).toEqual(['p/ask.md', 'p/do.md']);
  const choices = { promptFile: [{ label: 'p/new.md', detail: '' }] };
  for (const { start } of links)
    expect(assistant.complete(text, 'yaml', start + 2, { choices })).toMatchObject([{ insert: 'p/new.md', start }]);
  const { items } = assistant.completePrompt(text, 'yaml', 'p/ask.md', 'See {{steps.');
  expect(items.map(({ label }) => label)).toEqual(expect.arrayContaining(['plan', 'other']));
});
