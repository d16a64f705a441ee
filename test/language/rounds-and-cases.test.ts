import { expect, test } from 'vitest';
import { assistant } from '../../src/language/assist/assistant.ts';
import { loadText } from '../../src/language/load.ts';

const file = ({
  until = '{{steps.gate.data.approved}}',
  prompt = 'Write',
  when = '{{inputs.bug}}',
  arm = 'ls',
  end = 'ls',
  more = 'max: 5',
}) => `steps:
  - { id: sort, type: shell, command: ls }
  - id: refine
    type: repeat
    until: "${until}"
    ${more}
    runSteps:
      - { id: draft, type: agent, prompt: "${prompt}" }
      - { id: gate, type: suspend, onReject: continue, resumeSchema: { feedback: string } }
  - id: route
    type: branch
    cases:
      - id: bug
        when: "${when}"
        runSteps:
          - { id: find, type: shell, command: ls }
          - { id: reply, type: shell, command: ls }
      - id: other
        runSteps:
          - { id: thank, type: shell, command: ls }
          - { id: reply, type: file, action: read, path: "${arm}" }
  - { id: end, type: shell, command: "${end}" }
`;
const at = (marked) => [marked.replace('‸', ''), 'yaml', marked.indexOf('‸')] as const;
const problems = async (text) => (await loadText(text, 'yaml', 'x')).problems.map(({ message }) => message);

test.each([
  {},
  { end: "echo {{steps.route.case == 'other' || steps.route.case == null}} {{steps.sort.url ?? ''}}" },
  { prompt: "{{inputs.index}} {{previous.gate.data.feedback ?? ''}}" },
  {
    end: 'echo {{steps.refine.last.draft.response}} {{steps.route.steps.reply.content}} {{steps.refine.results.length}}',
  },
])('%j has no problem', async (parts) => expect(await problems(file(parts))).toEqual([]));

test.each([
  [file({ more: '' }), '"max" is missing'],
  [file({ more: 'max: 1.5' }), 'whole number'],
  [file({ more: 'max: 0' }), '"max"'],
  [file({ until: 'steps.gate.data.approved' }), 'would always hold'],
  [file({ until: '{{steps.gat.data}}' }), 'no step "gat"'],
  [file({ when: 'inputs.bug == 1' }), 'would always hold'],
  [file({ when: '{{steps.find.stdout}}' }), '"find"'],
  [file({ prompt: '{{previous.gate.data.feedback}}' }), 'The first round has no "previous"'],
  [file({ prompt: "{{previous.sort.stdout ?? ''}}" }), '"sort"'],
  [file({ prompt: "{{previous.gate.data.fedback ?? ''}}" }), 'no field "fedback"'],
  [file({ prompt: 'x", session: "draft' }), '{{previous.draft.sessionId}}'],
  [file({ arm: '{{steps.find.stdout}}' }), '"find"'],
  [file({ end: 'echo {{previous.draft.response}}' }), 'only within a repeat'],
  [file({ end: 'echo {{steps.draft.response}}' }), 'steps.refine.last.draft'],
  [file({ end: 'echo {{steps.find.stdout}}' }), 'steps.route.steps.find'],
  [file({ end: 'echo {{steps.refine.last.drat.response}}' }), 'holds no step "drat"'],
  [file({ end: 'echo {{steps.refine.results[0].draft.respons}}' }), 'no output "respons"'],
  [file({ end: 'echo {{steps.route.steps.find.stdot}}' }), 'no output "stdot"'],
  [file({ end: "echo {{steps.route.case != 'Bug' ? 1 : 2}}" }), 'no case "Bug". Did you mean "bug"?'],
  [file({ end: 'echo {{steps.sort.url}}' }), 'gives no "url"'],
  [file({ until: '{{steps.gate.data.aproved}}' }), 'Did you mean "approved"?'],
  [file({ until: '{{steps.refine.rounds > 1}}' }), 'no outputs until it has ended'],
  [file({}).replace('onReject: continue, ', ''), 'no other round follows'],
  [file({}).replace('id: other', 'id: bug'), 'Another case has the id'],
  [file({}).replace('id: other', 'id: finally'), 'uses the name'],
  [file({}).replace(/ +when.*\n/, ''), 'no case after it could be taken'],
])('problem %# is named', async (text, words) => {
  expect(await problems(text)).toEqual([expect.stringContaining(words)]);
});

test.each([
  [{ prompt: '{{‸' }, expect.arrayContaining(['previous'])],
  [{ prompt: '{{previous.‸' }, ['draft', 'gate']],
  [{ prompt: '{{previous.gate.data.‸' }, ['approved', 'feedback']],
  [{ until: '{{steps.‸' }, ['draft', 'gate', 'sort']],
  [{ until: '{{inputs.‸' }, ['index', 'bug']],
  [{ when: '{{steps.‸' }, ['sort', 'refine']],
  [{ arm: '{{steps.‸' }, ['thank', 'sort', 'refine']],
  [{ end: '{{steps.refine.last.‸' }, ['draft', 'gate']],
  [{ end: '{{steps.route.steps.‸' }, ['find', 'reply', 'thank']],
  [{ end: '{{steps.route.result.‸' }, expect.arrayContaining(['stdout', 'content'])],
  [{ end: '{{‸' }, expect.not.arrayContaining(['previous'])],
])('completion in %j', (parts, labels) => {
  const names = assistant.complete(...at(file(parts)), {}).map(({ label }) => label);
  expect(names).toEqual(labels);
});

test.each([
  ['runStep: { type: shell, command: "{{inputs.item.‸}}" }', ['os', 'node']],
  ['runSteps: [{ id: r, type: repeat, max: 1, until: "{{inputs.item.‸}}" }]', ['os', 'node']],
  ['runStep: { type: iterator, items: [1], runStep: { type: shell, command: "{{inputs.item.‸}}" } }', []],
  ['condition: "{{inputs.item.‸}}"', []],
])('completion of the lists of a matrix in %s', (body, labels) => {
  const text = `steps:\n  - { id: all, type: iterator, items: { os: [a, b], node: [1] }, ${body} }`;
  expect(assistant.complete(...at(text), {}).map(({ label }) => label)).toEqual(labels);
});

test.each([
  [{ prompt: '{{previous.ga‸te.data}}' }, 'Approval'],
  [{ until: '{{steps.ga‸te.data}}' }, 'Approval'],
  [{ when: '{{steps.so‸rt.stdout}}' }, 'Shell: ls'],
  [{ prompt: '{{inputs.in‸dex}}' }, 'round'],
  [{ end: '{{steps.refine.last.dr‸aft}}' }, 'Agent: Write'],
])('hover in %j', (parts, words) => expect(assistant.hover(...at(file(parts))).text).toContain(words));

test.each(['repeat', 'branch'])('the snippet of a %s is a valid step once it is filled in', async (type) => {
  const { insert } = assistant.complete(...at('steps:\n  - ‸'), {}).find(({ label }) => label === `${type} step`);
  const filled = insert
    .replace(/\$\{\d:(\w+)\}/g, '$1')
    .replace('$0', '{ id: a, type: shell, command: ls }')
    .replace(/\$\d/g, '{{inputs.go}}');
  expect(await problems(`steps:\n  - ${filled}`)).toEqual([]);
});
