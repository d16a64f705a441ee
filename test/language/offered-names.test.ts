import { expect, test } from 'vitest';
import { complete, needsOffer } from '../../src/language/assist/completions.ts';

const offer = {
  agents: [
    { name: 'build', hidden: false },
    { name: 'deep', hidden: false, model: 'p/big' },
    { name: 'title', hidden: true },
  ],
  models: [
    { id: 'p/small', name: 'Small', efforts: ['low'] },
    { id: 'p/big', name: 'Big', efforts: ['high', 'max'] },
  ],
  defaultAgent: 'build',
  defaultModel: 'p/small',
  tools: ['read', 'grep'],
  skills: [],
  version: '1',
};

test.each([
  ['agent, agent: ', ['build', 'deep']],
  ['agent, model: p/', ['p/small', 'p/big']],
  ['agent, effort: ', ['low']],
  ['agent, agent: deep, effort: ', ['high', 'max']],
  ['agent, agent: deep, model: p/small, effort: ', ['low']],
  ['agent, model: "{{inputs.m}}", effort: ', ['low', 'high', 'max']],
  ['agent, prompt: "which model: ', []],
  ['shell, model: ', []],
])('after "type: %s", OpenCode is asked only if it has names to offer', (typed, names) => {
  const head = `steps:\n  - { id: a, type: ${typed}`;
  const text = `${head}${typed.includes('which') ? '"' : ''} }\n`;
  expect(complete(text, 'yaml', head.length, { offer }).map(({ label }) => label)).toEqual(names);
  expect(needsOffer(text, 'yaml', head.length)).toBe(names.length > 0);
  expect(complete(text, 'yaml', head.length)).toEqual([]);
});

test.each([
  ['tool', ['read', 'grep']],
  ['mcp', []],
])('the tool of a step of type %s is offered %j', (type, names) => {
  const head = `steps:\n  - { id: a, type: ${type}, tool: `;
  expect(complete(`${head} }\n`, 'yaml', head.length, { offer }).map(({ label }) => label)).toEqual(names);
});
