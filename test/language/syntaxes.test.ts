import { readFileSync, realpathSync, existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { expect, test } from 'vitest';
import oniguruma from 'vscode-oniguruma';
import textmate from 'vscode-textmate';
import { codeServerCommand } from '../../scripts/code-server.mjs';

const readJson = (file) => JSON.parse(readFileSync(file, 'utf8'));

/** Our grammars among those of the real editor. */
async function openRegistry() {
  let home = realpathSync((await codeServerCommand()).at(-1));
  while (!existsSync(path.join(home, 'lib/vscode')) && home !== path.dirname(home)) home = path.dirname(home);
  const builtIn = ['yaml', 'json', 'shellscript', 'javascript'].map((name) =>
    path.join(home, 'lib/vscode/extensions', name),
  );
  const grammars = ['.', ...builtIn].flatMap((folder) =>
    readJson(path.join(folder, 'package.json')).contributes.grammars.map((grammar) => ({
      ...grammar,
      path: path.join(folder, grammar.path),
    })),
  );
  await oniguruma.loadWASM(readFileSync(createRequire(import.meta.url).resolve('vscode-oniguruma/release/onig.wasm')));
  return new textmate.Registry({
    onigLib: Promise.resolve(oniguruma),
    loadGrammar: async (scope) =>
      grammars.filter(({ scopeName }) => scopeName === scope).map((grammar) => readJson(grammar.path))[0],
    getInjections: (scope) =>
      grammars.filter(({ injectTo }) => injectTo?.includes(scope)).map(({ scopeName }) => scopeName),
  });
}
const registry = await openRegistry();

/** Gives the scopes of the first token that holds a word. */
async function highlight(scope, text) {
  const grammar = await registry.loadGrammar(scope);
  let state = textmate.INITIAL;
  const tokens = text.split('\n').flatMap((line) => {
    const result = grammar.tokenizeLine(line, state);
    state = result.ruleStack;
    return result.tokens.map(({ startIndex, endIndex, scopes }) => ({
      text: line.slice(startIndex, endIndex),
      scopes: scopes.join(' '),
    }));
  });
  expect(tokens.filter(({ scopes }) => scopes.includes('invalid'))).toEqual([]);
  return (word) => tokens.find((token) => token.text.includes(word)).scopes;
}

test('shell, JavaScript and placeholders are highlighted inside steps, and end where their value ends', async () => {
  const scopesOf = await highlight(
    'source.yaml',
    `steps:
  - id: a
    type: shell # note
    after: [z]
    command: |
      if true; then echo "{{inputs.quoted}}" {{ steps.my-step.stdout ?? 'x' }}; fi

      echo "never closed
    env:
      command: untouched
    cwd: '{{inputs.folder}} {{.State}}'
  - type: shell
    command: exec ls {{inputs.bare}} # remark
  - id: b
    type: eval
    script: |
      const n = 1;
  - type: agent
    prompt: |
      Read {{inputs.prose}}
      type: shell
      command: sentence
other:
  script: |
    const foreign
`,
  );
  expect(scopesOf('then')).toContain('keyword.control');
  for (const name of ['quoted', 'my-step', 'folder', 'bare', 'prose'])
    expect(scopesOf(name), name).toContain('variable.other.property.baton');
  expect(scopesOf('exec')).toContain('meta.embedded.line.shellscript');
  expect(scopesOf('const')).toContain('storage.type.js');
  for (const name of ['after', 'cwd', 'prompt', 'other'])
    expect(scopesOf(name), name).toMatch(/entity\.name\.tag\.yaml$/);
  for (const name of ['note', 'remark']) expect(scopesOf(name), name).toContain('comment');
  for (const name of ['State', 'untouched', 'sentence', 'foreign'])
    expect(scopesOf(name), name).not.toMatch(/baton|embedded/);
});

test('placeholders are highlighted in JSON', async () => {
  const scopesOf = await highlight('source.json.comments', '{"a": "x {{inputs.name}} y", "later": 1}');
  expect(scopesOf('name')).toContain('variable.other.property.baton');
  expect(scopesOf('later')).toContain('property-name');
});

test("a script step's source is JavaScript", async () => {
  const text = 'steps:\n  - id: a\n    type: script\n    source: |\n      return agent(1);\n  - id: next\n';
  const scopesOf = await highlight('source.yaml', text);
  expect(scopesOf('return')).toContain('keyword.control.flow.js');
  expect(scopesOf('next')).not.toContain('javascript');
});
