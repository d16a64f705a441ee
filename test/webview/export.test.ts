import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { starters } from '../../src/builtin/starters/starters.ts';
import { diagramOf } from '../../src/diagram/diagram.ts';
import { draw } from '../../src/diagram/draw.ts';
import { toMermaid } from '../../src/views/mermaid.ts';
import { mermaidOf } from '../../webview/export/mermaid.ts';
import { svgOf } from '../../webview/export/svg.ts';
import { workspace } from '../support/workspace.ts';

const LANES = `steps:
  - { id: each, type: iterator, items: [1], runStep: { type: shell, command: a } }
onFailure:
  - { id: tell, type: shell, command: b }
finally:
  - { id: one, type: shell, command: c }
  - { id: two, type: shell, command: d }
`;

const FLOW = `steps:
  - id: again
    type: repeat
    until: '{{steps.route.case == "done"}}'
    max: 3
    runSteps:
      - { id: try, type: shell, command: a }
      - id: route
        type: branch
        cases:
          - { id: done, when: '{{steps.try.stdout}}', runSteps: [{ id: ship, type: shell, command: b }] }
          - { id: other }
`;

test('exports have the way back and the arms, each with its label', () => {
  const drawing = draw(FLOW, 'yaml');
  const mermaid = mermaidOf(drawing);
  expect(mermaid).toMatch(/route -\.->\|"at most 3, until steps.route.case .*"\| try/);
  expect(mermaid).toMatch(/subgraph (\w+)\["done"\]\s+ship.*\s+end\s+\w+ -->\|"when steps.try.stdout"\| \1/);
  const svg = svgOf(drawing, '');
  for (const part of ['>at most 3, until', '>when steps.try.stdout<', '>otherwise<', drawing.boxes[1].wayBack.line])
    expect(svg).toContain(part);
});

test("the canvas's Mermaid is the command line's", async () => {
  const ws = workspace();
  const app = await ws.app();
  for (const [index, text] of [
    LANES,
    FLOW,
    `${LANES}direction: right\n`,
    ...starters.map(({ text, scriptNamed }) => !scriptNamed && text).filter(Boolean),
  ].entries())
    expect(mermaidOf(diagramOf(parse(text)))).toBe(toMermaid(await app.definition(ws.define(`w${index}`, text))));
});

test('exports flow as the graph does', () => {
  const drawing = draw('direction: Right\nsteps: [{ id: a, type: shell, command: b }]', 'yaml');
  expect(mermaidOf(drawing)).toMatch(/^graph LR\n/);
  expect(svgOf(drawing, '')).toMatch(/<path d="M176,30C[^"]* 222,30"/);
});

test('in an SVG, markup stays text, and what XML cannot hold is left out', () => {
  const steps = [{ id: '<b>&', type: 'shell', description: '</text><script>\u0000\uD800' }];
  const svg = svgOf(diagramOf({ steps }), '<i>');
  const tags = new Set([...svg.matchAll(/<(\w+)/g)].map(([, name]) => name));
  expect([...tags].sort()).toEqual(['circle', 'g', 'path', 'rect', 'svg', 'text', 'title']);
  expect(svg).toContain('>&#60;b&#62;&#38;</text>');
  expect(svg.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\p{Cs}]/u);
});
