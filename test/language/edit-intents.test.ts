import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { editsFor } from '../../src/language/edit/edits-for.ts';
import type { Intent } from '../../src/language/edit/intent.ts';
import { applyEdits } from '../../src/language/edit/text/source.ts';
import { parseDocument } from '../../src/language/parse/parse-document.ts';
import { valueAt, type JsonObject } from '../../src/model/json.ts';
import { dependenciesOf } from '../../src/model/workflow/graph.ts';
import { choices, write } from './edit-documents.ts';

const list = ['steps'];
const edit = (text: string, intent: Intent) => applyEdits(text, editsFor(text, 'yaml', intent));

const chain = `# Release
steps:
  - id: a
    type: shell
    colour: red # unknown to the form

  # - id: off
  #   type: shell

  - id: b
    type: shell

  - id: c
    type: shell
    command: echo {{ steps.a.stdout }}
`;
const step = { id: 'new', type: 'wait' };
const withAfter = (text: string, id: string, after: string) =>
  text.replace(new RegExp(`- id: ${id}\n    type: \\w+\n`), `$&    after: ${after}\n`);

describe('wiring', () => {
  test('adds the first step to an empty file', () => {
    expect(edit('', { kind: 'addStep', list, step })).toBe('steps:\n  - id: new\n    type: wait\n');
    expect(edit('steps: [] # none\n', { kind: 'addStep', list, step })).toBe(
      'steps: # none\n  - id: new\n    type: wait\n',
    );
  });

  test('writes after only where the order does not say it', () => {
    const added = `${chain}\n  - id: new\n    type: wait\n`;
    expect(edit(chain, { kind: 'addStep', list, step, after: ['c'] })).toBe(added);
    expect(edit(chain, { kind: 'addStep', list, step, after: ['a'] })).toBe(withAfter(added, 'new', '[a]'));
    expect(edit(chain, { kind: 'addStep', list, step, after: [] })).toBe(withAfter(added, 'new', '[]'));
    expect(edit(chain, { kind: 'addStep', list, step, on: { from: 'b', to: 'c' } })).toBe(
      chain.replace('  - id: c', '  - id: new\n    type: wait\n\n$&'),
    );
  });

  test('rewires around a commented-out step and an unknown key', () => {
    const intents: Intent[] = [
      { kind: 'disconnect', list, from: 'a', to: 'b' },
      { kind: 'connect', list, from: 'b', to: 'a' },
    ];
    expect(edit(chain, { kind: 'batch', intents })).toBe(withAfter(withAfter(chain, 'a', '[b]'), 'b', '[]'));
  });

  test('removes a step with its blank line and its position', () => {
    const without = chain.replace('  - id: b\n    type: shell\n\n', '');
    const remove: Intent = { kind: 'removeSteps', list, ids: ['b'] };
    expect(edit(`${chain}layout:\n  a: [0, 0]\n  b: [1, 1]\n`, remove)).toBe(`${without}layout:\n  a: [0, 0]\n`);
    expect(edit(`${chain}layout:\n  b: [1, 1]\n`, remove)).toBe(without);
  });

  test('adds to and empties other lists', () => {
    const cleanup = edit(chain, { kind: 'addStep', list: ['finally'], step });
    expect(cleanup).toBe(`${chain}finally:\n  - id: new\n    type: wait\n`);
    expect(edit(cleanup, { kind: 'removeSteps', list: ['finally'], ids: ['new'] })).toBe(chain);
    expect(edit(chain, { kind: 'addStep', list: ['steps', 2, 'runSteps'], step })).toBe(
      `${chain}    runSteps:\n      - id: new\n        type: wait\n`,
    );
  });

  test('lets a cycle that was typed be mended', () => {
    const cyclic = withAfter(chain, 'a', '[c]');
    expect(edit(cyclic, { kind: 'setField', path: ['id'], value: 'w' })).toContain('id: w');
    expect(edit(cyclic, { kind: 'disconnect', list, from: 'c', to: 'a' })).toBe(withAfter(chain, 'a', '[]'));
  });

  test.each<[string, Intent, string]>([
    [chain, { kind: 'connect', list, from: 'b', to: 'a' }, 'wait for each other: a → b → a'],
    [chain, { kind: 'setField', path: ['steps', 0, 'command'], value: '{{steps.b.stdout}}' }, 'a → b → a'],
    [chain, { kind: 'connect', list, from: 'a', to: 'a' }, 'cannot wait for itself'],
    [chain, { kind: 'disconnect', list, from: 'a', to: 'c' }, 'because it uses {{steps.a}}'],
    [chain, { kind: 'connect', list, from: 'x', to: 'a' }, 'no step "x"'],
    [chain, { kind: 'addStep', list, step: { id: 'b' } }, 'already a step "b"'],
    [chain, { kind: 'addStep', list: ['steps', 3, 'runSteps'], step }, 'is gone'],
    [chain, { kind: 'renameStep', list, id: 'a', to: 'b' }, 'already a step "b"'],
    [chain, { kind: 'renameStep', list, id: 'a', to: 'a b' }, 'letters, digits'],
    [chain, { kind: 'moveSteps', positions: { a: [NaN, 0] } }, 'no place on the canvas'],
    ['steps: [{ id: a }, { id: a }]', { kind: 'removeSteps', list, ids: ['a'] }, 'Several steps'],
    ['steps: soon', { kind: 'addStep', list, step }, 'not a list of steps'],
    [
      'steps: [{ id: a }, { id: e, type: eval, script: steps.a) }]',
      { kind: 'renameStep', list, id: 'a', to: 'z' },
      'syntax error',
    ],
  ])('refusal %#', (text, intent, reason) => {
    expect(() => edit(text, intent)).toThrow(reason);
  });
});

describe('layout', () => {
  test('is written rounded, changed in place and cleared', () => {
    const placed = edit(chain, { kind: 'moveSteps', positions: { a: [10.4, -0.2], b: [20.5, 7] } });
    expect(placed).toBe(`${chain}layout:\n  a: [10, 0]\n  b: [21, 7]\n`);
    expect(edit(placed, { kind: 'moveSteps', positions: { a: [0, 10] } })).toBe(placed.replace('[10, 0]', '[0, 10]'));
    expect(edit(placed, { kind: 'clearLayout' })).toBe(chain);
  });
});

describe('renaming', () => {
  const file = (id: string, member: string, key: string) => `steps:
  - id: ${id} # was build
    type: shell
  - id: build-all
    type: shell
    description: Reads {{steps.build.stdout}}
    after: [ '${id}' ]
    command: >
      echo steps.build {{ steps.${id}.stdout ?? 'steps.build' }}
      {{steps["${id}"].stderr}} {{inputs.steps.build}}
  - id: sum
    type: eval
    script: |
      // steps.build
      const { ${key}build } = steps;
      return [steps${member}.stdout, steps?.['${id}'], \`it's \${steps${member}}\`, 'steps.build', steps.builder];
  - id: each
    type: iterator
    items: "{{steps.${id}.stdout}}"
    runStep: { type: shell, command: "{{steps.${id}.stdout}} {{steps.build-all.stdout}}" }
finally:
  - { id: tell, type: shell, env: { OUT: "{{steps.${id}.stdout}}" } }
layout:
  ${id}: [1, 2] # pinned
  sum: [3, 4]
`;

  test.each([
    ['make', '.make', 'make: '],
    ['make-it', "['make-it']", "'make-it': "],
  ])('to %s carries every reference along, and nothing else', (to, member, key) => {
    expect(edit(file('build', '.build', ''), { kind: 'renameStep', list, id: 'build', to })).toBe(
      file(to, member, key),
    );
  });

  test('tells an inner step from an outer one of the same id', () => {
    const nested = (outer: string, inner: string) => `steps:
  - { id: ${outer}, type: shell }
  - id: each
    type: iterator
    runSteps:
      - { id: ${inner}, type: shell }
      - { id: b, type: shell, after: [${inner}], command: "{{steps.${inner}.stdout}}" }
  - { id: c, type: shell, command: "{{steps.${outer}.stdout}} {{steps.each.results[0].${inner}.stdout}}" }
`;
    const rename = { kind: 'renameStep', id: 'a', to: 'z' } as const;
    expect(edit(nested('a', 'a'), { ...rename, list })).toBe(nested('z', 'a'));
    expect(edit(nested('a', 'a'), { ...rename, list: ['steps', 1, 'runSteps'] })).toBe(nested('a', 'z'));
  });
});

type Edge = [from: string, to: string];

function edgesOf(steps: unknown[]): Edge[] {
  return [...dependenciesOf(steps)].flatMap(([to, waits]) => waits.map(({ id }): Edge => [id, to]));
}

function reaches(edges: Edge[], from: string, to: string, via = (_id: string) => true): boolean {
  const seen = new Set([from]);
  for (const id of seen) for (const [a, b] of edges) if (a === id && (a === from || via(a))) seen.add(b);
  return seen.has(to);
}

const below = fc.noBias(fc.nat(59));
const picks = fc.array(below, { maxLength: 3 });
const graphs = fc
  .array(fc.record({ after: fc.option(picks, { freq: 2 }), uses: fc.option(below, { freq: 2 }) }), {
    minLength: 2,
    maxLength: 7,
  })
  .map((shapes) =>
    shapes.map(({ after, uses }, index): JsonObject => ({
      id: `s${index}`,
      type: 'shell',
      ...(after && index > 0 && { after: [...new Set(after.map((n) => `s${n % index}`))] }),
      ...(uses !== null && index > 0 && { command: `echo {{steps.s${uses % index}.stdout}}` }),
    })),
  );

/** An intent, and the edges that it should leave or a word of its refusal. */
function expectation(steps: JsonObject[], kind: number, numbers: number[]): [Intent, Edge[] | string] {
  const edges = edgesOf(steps);
  const ids = steps.map((each) => each.id as string);
  const [from, to] = numbers.map((n) => ids[n % ids.length]) as Edge;
  const [a, b] = edges[numbers[2]! % edges.length] ?? [from, to];
  const isTemplate = JSON.stringify(steps[ids.indexOf(b)]).includes(`steps.${a}.`);
  const cut = edges.filter((edge) => edge[0] !== a || edge[1] !== b);
  const joined = (rest: Edge[]): Edge[] | string => (reaches(rest, to, from) ? 'wait for' : [...rest, [from, to]]);
  if (kind === 0) return [{ kind: 'connect', list, from, to }, joined(edges)];
  if (kind === 1) return [{ kind: 'disconnect', list, from: a, to: b }, isTemplate ? 'because it uses' : cut];
  if (kind === 2 && (a !== from || b !== to))
    return [
      { kind: 'reconnect', list, old: { from: a, to: b }, from, to },
      isTemplate ? 'because it uses' : joined(cut),
    ];
  if (kind === 3 && edges.length > 0)
    return [
      { kind: 'addStep', list, step, on: { from: a, to: b } },
      [...(isTemplate ? edges : cut), [a, 'new'], ['new', b]],
    ];
  if (kind === 4) return [{ kind: 'addStep', list, step, after: [from, to] }, [...edges, [from, 'new'], [to, 'new']]];
  if (kind === 5) {
    const renamed = edges.map((edge) => edge.map((id) => (id === from ? 'new' : id)) as Edge);
    return [{ kind: 'renameStep', list, id: from, to: 'new' }, renamed];
  }
  const left = ids.filter((id) => id !== from && id !== to);
  const pairs = left.flatMap((x) => left.map((y): Edge => [x, y]));
  const inherited = pairs.filter(([x, y]) => x !== y && reaches(edges, x, y, (id) => !left.includes(id)));
  return [{ kind: 'removeSteps', list, ids: [from, to] }, inherited];
}

test('after any intent the edges are exactly the expected ones', () => {
  const formats = fc.constantFrom('yaml' as const, 'json' as const);
  const asSet = (edges: Edge[]) => new Set(edges.map(String));
  fc.assert(
    fc.property(
      graphs,
      formats,
      choices,
      below,
      fc.tuple(below, below, below),
      (steps, format, style, kind, numbers) => {
        const { text } = write({ steps }, format, style);
        // The writer may fold or wrap a command, so the steps are read back.
        const stepsIn = (source: string) => valueAt(parseDocument(source, format).value, list) as JsonObject[];
        const [intent, expected] = expectation(stepsIn(text), kind % 7, numbers);
        const run = () => applyEdits(text, editsFor(text, format, intent));
        if (typeof expected === 'string') expect(run).toThrow(expected);
        else expect(asSet(edgesOf(stepsIn(run())))).toEqual(asSet(expected));
      },
    ),
    { numRuns: Number(process.env.BATON_TEST_RUNS ?? 400) },
  );
});

test("a rename follows into an agent's session", () => {
  const text = 'steps:\n  - { id: a, type: agent }\n  - { id: b, type: agent, session: a }\n';
  expect(edit(text, { kind: 'renameStep', list, id: 'a', to: 'plan' })).toBe(text.replace(/: a\b/g, ': plan'));
});

test("a new name goes last in a user's map, though a step has a place for it", () => {
  const text = 'inputs:\n  target: string\nsteps:\n  - id: a\n    command: make\n    env:\n      target: prod\n';
  const set = (...path) => edit(text, { kind: 'setField', path, value: 'x' });
  expect(set('steps', 0, 'env', 'description')).toBe(`${text}      description: x\n`);
  expect(set('inputs', 'version')).toBe(text.replace('string\n', 'string\n  version: x\n'));
  expect(set('steps', 0, 'description')).toBe(text.replace('id: a\n', 'id: a\n    description: x\n'));
});
