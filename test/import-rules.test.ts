import ts from 'typescript-eslint';
import { ESLint } from 'eslint';
import { expect, test } from 'vitest';

const eslint = new ESLint({
  overrideConfig: ts.configs.disableTypeChecked,
  ruleFilter: ({ ruleId }) => ruleId.startsWith('no-restricted-'),
});

async function problems(filePath, code) {
  const [{ messages }] = await eslint.lintText(code, { filePath });
  return messages.map(({ message }) => message);
}

test.each([
  ['src/model/a.ts', "import '../language/b.ts';", 'point inward'],
  ['src/language/edit/a.ts', "export * from '../../engine/b.ts';", 'point inward'],
  ['src/effects/a.ts', "await import('../app/b.ts');", 'point inward'],
  ['src/effects/a.ts', "type A = import('../app/b.ts').B;", 'point inward'],
  ['src/cli/a.ts', "import '../vscode/b.ts';", 'point inward'],
  ['src/vscode/a.ts', "import '../../webview/b.ts';", 'point inward'],
  ['src/app/a.ts', "import 'vscode';", 'Only src/vscode'],
  ['src/effects/a.ts', "await import('@opencode-ai/sdk/v2');", 'Only src/agents/opencode'],
  ['src/model/a.ts', "import 'node:path';", 'no Node module'],
  ['src/engine/a.ts', "import 'fs/promises';", 'no Node module'],
  ['src/engine/a.ts', 'Date.now();', 'replay exactly'],
  ['src/engine/a.ts', 'Math.random();', 'replay exactly'],
  ['src/engine/a.ts', 'setTimeout(f);', 'replay exactly'],
  ['webview/a.tsx', "import { b } from '../src/app/b.ts';", 'only types'],
  ['webview/a.tsx', "import type { B } from '../src/local/b.ts';", 'only types'],
])('%s may not say %s', async (file, code, reason) => {
  expect(await problems(file, code)).toEqual([expect.stringContaining(reason)]);
});

test.each([
  ['src/engine/a.ts', "import '../model/b.ts';"],
  ['src/vscode/a.ts', "import 'vscode'; import 'node:path'; import '../app/b.ts';"],
  ['src/agents/opencode/a.ts', "import '@opencode-ai/sdk/v2';"],
  ['webview/a.tsx', "import '../src/model/b.ts'; import type { B } from '../src/vscode/b.ts';"],
])('%s may say %s', async (file, code) => {
  expect(await problems(file, code)).toEqual([]);
});
