import { describe, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { changeFor } from '../../src/language/edit/edits-for.ts';
import { applyEdits } from '../../src/language/edit/text/source.ts';
import { sh } from '../support/steps.ts';

const edit = (text, intent) => applyEdits(text, changeFor(text, 'yaml', intent).edits);
const fileOf = (...steps) => stringify({ steps }, { lineWidth: 0 });
const stepsOf = (text) => parse(text).steps;

describe('in a repeat', () => {
  const body = ['steps', 0, 'runSteps'];
  const text = fileOf(
    {
      id: 'refine',
      type: 'repeat',
      until: '{{steps.gate.data.approved}}',
      max: 3,
      secretOutputs: ['last.gate.data.feedback', 'results.*.gate.data'],
      runSteps: [
        sh('draft', "echo {{previous.gate.data.feedback ?? ''}}"),
        { id: 'gate', type: 'suspend', resumeSchema: { feedback: 'string' } },
      ],
    },
    sh('tell', 'echo {{steps.refine.last.gate.data}} {{steps.refine.results[1].gate.data}} {{steps.refine.rounds}}'),
  );

  test('until, previous, last, results and secrets follow a renamed step', () => {
    expect(edit(text, { kind: 'renameStep', list: body, id: 'gate', to: 'ask' })).toBe(text.replaceAll('gate', 'ask'));
  });

  test('previous follows a renamed field of an answer', () => {
    const intent = { kind: 'renameKey', path: [...body, 1, 'resumeSchema', 'feedback'], to: 'why' };
    expect(edit(text, intent)).toBe(text.replaceAll('feedback', 'why'));
  });

  test('they follow a step into a container of the round', () => {
    const step = { id: 'each', type: 'iterator', items: [1] };
    const [refine] = stepsOf(edit(text, { kind: 'wrapSteps', paths: [[...body, 1]], step }));
    expect(refine.until).toBe('{{steps.each.results[0].gate.data.approved}}');
    expect(refine.runSteps[0].command).toContain('previous.each.results[0].gate.data');
  });

  test.each([
    { kind: 'transferSteps', paths: [[...body, 0]], list: ['steps'] },
    { kind: 'transferSteps', paths: [[...body, 1]], list: ['steps'] },
    { kind: 'unwrapStep', path: ['steps', 0] },
    { kind: 'extractSteps', paths: [[...body, 0]], id: 'other' },
  ])('no step is parted from the round before that it reads: %j', (intent) => {
    expect(() => edit(text, intent)).toThrow(/"draft" reads .*round before/);
  });

  test('a step that is wrapped in one is read from its last round', () => {
    const plain = fileOf(sh('a', 'true'), sh('b', 'echo {{steps.a.stdout}}'));
    const intent = { kind: 'wrapSteps', paths: [['steps', 0]], step: { id: 'again', type: 'repeat', max: 2 } };
    expect(stepsOf(edit(plain, intent))[1].command).toBe('echo {{steps.again.last.a.stdout}}');
    expect(changeFor(plain, 'yaml', intent).note).toBe('"b" now reads "a" from the last round of "again".');
  });

  test("a copy reads its own steps, not the original's", () => {
    const [, copy] = stepsOf(edit(text, { kind: 'duplicateSteps', paths: [['steps', 0]] }));
    expect([copy.until, copy.runSteps[0].command]).toEqual([
      '{{steps.gate-2.data.approved}}',
      "echo {{previous.gate-2.data.feedback ?? ''}}",
    ]);
  });
});

describe('in a branch', () => {
  const text = `steps:
  - { id: sort, type: shell, command: echo bug }
  - id: route
    type: branch
    cases:
      # Urgent
      - id: bug
        when: '{{steps.sort.stdout == "bug"}}'
        runSteps:
          - { id: find, type: shell, command: 'true' }
          - { id: fix, type: shell, command: 'echo {{steps.find.stdout}}' }
      - id: other
  - id: tell
    type: shell
    condition: '{{steps.route.case == "bug" || "bug" != steps.route.case || steps.sort.stdout == "bug"}}'
    command: echo {{steps.route.steps.fix.stdout}}
`;
  const branch = ['steps', 1];
  const arm = (index) => [...branch, 'cases', index];
  const list = (index) => [...arm(index), 'runSteps'];
  const casesOf = (edited) => stepsOf(edited).find(({ cases }) => cases).cases;
  const outline = (edited) =>
    casesOf(edited).map(({ id, runSteps = [] }) => [id, ...runSteps.map((one) => one.id)].join(' '));

  test('a new case goes above the one that takes the rest, and its condition above its steps', () => {
    expect(outline(edit(text, { kind: 'addCase', path: branch, id: 'docs' }))).toEqual([
      'bug find fix',
      'docs',
      'other',
    ]);
    const filled = edit(text, { kind: 'addStep', list: list(1), step: sh('file', 'true') });
    const bounded = edit(filled, { kind: 'setField', path: [...arm(1), 'when'], value: '{{1}}' });
    expect(Object.keys(casesOf(bounded)[1])).toEqual(['id', 'when', 'runSteps']);
    expect(outline(edit(bounded, { kind: 'addCase', path: branch, id: 'docs' })).at(-1)).toBe('docs');
  });

  test('a case moves with its steps and comments, and back', () => {
    const moved = edit(text, { kind: 'moveCase', path: arm(0), to: 1 });
    expect(moved).toContain('      - id: other\n      # Urgent\n      - id: bug\n');
    expect(edit(moved, { kind: 'moveCase', path: arm(1), to: 0 })).toBe(text);
  });

  test('only what its `case` is compared with follows a renamed case', () => {
    const renamed = edit(text, { kind: 'renameCase', path: arm(0), to: 'fault' });
    expect(renamed).toBe(
      text.replace('id: bug', 'id: fault').replace('case == "bug" || "bug"', 'case == "fault" || "fault"'),
    );
    expect(() => edit(text, { kind: 'renameCase', path: arm(0), to: 'other' })).toThrow('already a case "other"');
  });

  test('any case but the only one can go', () => {
    const one = edit(text, { kind: 'removeCase', path: arm(0) });
    expect(outline(one)).toEqual(['other']);
    expect(() => edit(one, { kind: 'removeCase', path: arm(0) })).toThrow('A branch needs a case.');
  });

  test('`when` and the readers outside follow a renamed step', () => {
    expect(edit(text, { kind: 'renameStep', list: ['steps'], id: 'sort', to: 'x' })).toBe(text.replaceAll('sort', 'x'));
    expect(edit(text, { kind: 'renameStep', list: list(0), id: 'fix', to: 'x' })).toBe(text.replaceAll('fix', 'x'));
  });

  test('steps move between arms and out, but not away from what they read', () => {
    const paths = [0, 1].map((index) => [...list(0), index]);
    expect(outline(edit(text, { kind: 'transferSteps', paths, list: list(1) }))).toEqual(['bug', 'other find fix']);
    expect(edit(text, { kind: 'transferSteps', paths, list: ['steps'] })).toContain('echo {{steps.fix.stdout}}');
    expect(() => edit(text, { kind: 'transferSteps', paths: [paths[0]], list: list(1) })).toThrow('in another case');
    expect(() => edit(text, { kind: 'unwrapStep', path: branch })).toThrow('cannot be unwrapped');
  });

  test('a step above the branch moves into an arm, and others are pasted there or wrapped', () => {
    const plain = fileOf(sh('a', 'true'), { id: 'route', type: 'branch', cases: [{ id: 'x' }, { id: 'y' }] });
    expect(outline(edit(plain, { kind: 'transferSteps', paths: [['steps', 0]], list: list(1) }))).toEqual(['x', 'y a']);
    const pasted = edit(plain, { kind: 'pasteSteps', list: list(0), text: stringify([sh('a', 'true')]) });
    expect(outline(pasted)).toEqual(['x a-2', 'y']);
    const step = { id: 'new', type: 'branch', cases: [{ id: 'p' }, { id: 'q' }] };
    expect(outline(edit(plain, { kind: 'wrapSteps', paths: [['steps', 0]], step }))).toEqual(['p a', 'q']);
  });

  test('an id that two cases share is not renamed under its reader', () => {
    const shared = text.replace(
      'id: other',
      "id: other\n        runSteps: [{ id: fix, type: shell, command: 'true' }]",
    );
    expect(() => edit(shared, { kind: 'renameStep', list: list(1), id: 'fix', to: 'x' })).toThrow('whichever case');
    expect(edit(shared, { kind: 'renameStep', list: ['steps'], id: 'route', to: 'x' })).toContain('steps.x.steps.fix');
  });

  test.each(['steps.fix.stdout', 'result.stdout'])(
    'a step that leaves keeps the secret that %s named in it',
    (path) => {
      const marked = text.replace('type: branch', `type: branch\n    secretOutputs: [${path}]`);
      const moved = edit(marked, { kind: 'transferSteps', paths: [[...list(0), 1]], list: ['steps'] });
      expect(stepsOf(moved).find(({ id }) => id === 'fix').secretOutputs).toEqual(['stdout']);
    },
  );
});
