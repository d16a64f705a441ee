import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { apiHost, runInExtensionHost } from '../support/vscode-api.ts';

test(`the API suite passes in the extension host of ${apiHost}`, async () => {
  console.log(`Running the API suite under ${apiHost}.`);
  expect(await runInExtensionHost(fileURLToPath(new URL('suite.ts', import.meta.url)))).toBe('passed');
});
