import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { Ajv } from 'ajv';
import { expect, test } from 'vitest';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { parse } from 'yaml';
import { fileSchema } from '../../scripts/file-schemas.ts';

const require = createRequire(import.meta.url);
const wrong = {
  stpes: 1,
  inputs: { a: 'txt' },
  steps: [{ type: 'shel' }, { type: 'shell', command: 1, retry: { attempts: 0 }, x: 1 }],
};

test.each([
  ['workflow', true],
  ['editor', false],
])('schemas/%s.schema.json is what the records give; `npm run schemas` writes it', async (name, strict) => {
  await expect(`${JSON.stringify(fileSchema(strict), null, 2)}\n`).toMatchFileSnapshot(
    `../../schemas/${name}.schema.json`,
  );
});

test('the strict schema takes a good workflow, and refuses a bad step at any depth', () => {
  const valid = new Ajv({ strict: false }).compile(fileSchema(true));
  const inside = (runStep) => ({ steps: [{ id: 'each', type: 'iterator', items: [], runStep }] });
  expect(valid(parse(readFileSync('examples/.opencode/workflows/hello.yaml', 'utf8')))).toBe(true);
  expect(
    [inside({ type: 'wait', durationMs: 1 }), inside({ type: 'wait' }), wrong].map((value) => valid(value)),
  ).toEqual([true, false, false]);
});

/** The services behind VS Code's JSON support and Red Hat's YAML extension. */
const services = {
  json(schema, uri) {
    const service = require('vscode-json-languageservice').getLanguageService({});
    service.configure({ validate: true, schemas: [{ uri, fileMatch: ['*'], schema }] });
    return {
      problems: (document) => service.doValidation(document, service.parseJSONDocument(document)),
      offers: (document, at) => service.doComplete(document, at, service.parseJSONDocument(document)),
    };
  },
  yaml(schema, uri) {
    const service = require('yaml-language-server').getLanguageService({
      schemaRequestService: () => Promise.reject(new Error('no fetching')),
      workspaceContext: { resolveRelativePath: (path) => path },
    });
    service.configure({
      validate: true,
      completion: true,
      schemas: [{ uri, fileMatch: ['*'], schema }],
    });
    return {
      problems: (document) => service.doValidation(document, false),
      offers: (document, at) => service.doComplete(document, at, false),
    };
  },
};

test.each([
  ['json', '{"steps": [{"type": "shell", |}]}'],
  ['yaml', 'steps:\n  - type: shell\n    |'],
])(
  "given the editor's schema, the %s service offers a step's keys and repeats none of our messages",
  async (language, typing) => {
    let version = 0;
    const open = (text) => TextDocument.create(`file:///w.${language}`, language, ++version, text);
    const serviceFor = (strict) =>
      services[language](JSON.parse(JSON.stringify(fileSchema(strict))), `baton:${strict}`);
    expect(await serviceFor(true).problems(open(JSON.stringify(wrong)))).not.toEqual([]);
    const editor = serviceFor(false);
    expect(await editor.problems(open(JSON.stringify(wrong)))).toEqual([]);
    const document = open(typing.replace('|', ''));
    const labels = (await editor.offers(document, document.positionAt(typing.indexOf('|')))).items.map(
      ({ label }) => label,
    );
    expect(labels).toContain('command');
    expect(labels).not.toContain('url');
  },
);
