import js from '@eslint/js';
import { createNodeResolver, importX } from 'eslint-plugin-import-x';
import reactHooks from 'eslint-plugin-react-hooks';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import ts from 'typescript-eslint';
import { importRules } from './scripts/import-rules.mjs';
import { userInputRules } from './scripts/user-input-rules.mjs';

const backendMessage = 'Agent steps work on any back end, so they use only AgentBackend.';

export default defineConfig(
  { ignores: ['dist', 'types', '.cache', 'test-results', 'examples', 'test/recovery/recorder/workflows'] },
  js.configs.recommended,
  ts.configs.recommended,
  {
    languageOptions: { globals: globals.node },
    linterOptions: { reportUnusedDisableDirectives: 'error' },
    rules: {
      eqeqeq: ['error', 'smart'],
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true, argsIgnorePattern: '^_' }],
    },
  },
  {
    files: ['src/**/*.ts', 'webview/**/*.{ts,tsx}'],
    extends: [ts.configs.recommendedTypeCheckedOnly],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    plugins: { 'import-x': importX },
    settings: {
      'import-x/extensions': ['.ts', '.tsx'],
      'import-x/ignore': ['node_modules'],
      'import-x/resolver-next': [createNodeResolver()],
    },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-import-type-side-effects': 'error',
      // The code is functions and plain data, whose members never read `this`.
      '@typescript-eslint/unbound-method': 'off',
      'import-x/no-cycle': ['error', { ignoreExternal: true }],
    },
  },
  {
    files: ['webview/**/*.{ts,tsx}'],
    plugins: { 'react-hooks': reactHooks },
    rules: { 'react-hooks/rules-of-hooks': 'error', 'react-hooks/exhaustive-deps': 'error' },
  },
  {
    files: ['src/agents/*.ts', 'src/effects/agent/*.ts', 'src/app/preflight/agents.ts'],
    // The first chooses the back end, and the others are the steps that only OpenCode can run.
    ignores: ['src/effects/agent/{backend,mcp,tool,tool-result}.ts'],
    rules: {
      'no-restricted-imports': [
        'error',
        {
          patterns: [
            { regex: '/opencode/', message: backendMessage },
            { regex: '/backend.ts$', importNames: ['openCodeOf'], message: backendMessage },
          ],
        },
      ],
    },
  },
  {
    // `node -e` runs it, as CommonJS.
    files: ['src/system/guard.embedded.js'],
    languageOptions: { sourceType: 'commonjs' },
    rules: { '@typescript-eslint/no-require-imports': 'off' },
  },
  {
    // QuickJS runs each as a script whose value is a function, with none of Node's globals.
    files: ['src/sandbox/*.embedded.js'],
    languageOptions: {
      sourceType: 'script',
      globals: {
        ...Object.fromEntries(Object.keys(globals.node).map((name) => [name, 'off'])),
        InternalError: 'readonly',
      },
    },
    rules: { '@typescript-eslint/no-unused-expressions': 'off' },
  },
  importRules,
  userInputRules,
);
