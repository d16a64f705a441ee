import { existsSync, mkdirSync, readdirSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { installOnce } from '../../scripts/cache.mjs';
import { workspace } from '../support/workspace.ts';

function fill(folder, name) {
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, name), '');
}

test('an install that fails halfway leaves nothing', async () => {
  const cache = workspace().path('cache');
  const failing = installOnce(join(cache, 'tool'), (staged) => {
    fill(staged, 'half');
    expect(existsSync(join(cache, 'tool'))).toBe(false);
    throw new Error('offline');
  });
  await expect(failing).rejects.toThrow('offline');
  expect(readdirSync(cache)).toEqual([]);
});

test("another process's install that ends first is kept, and only abandoned ones are removed", async () => {
  const cache = workspace().path('cache');
  for (const name of ['.partial-abandoned', '.partial-running']) fill(join(cache, name), 'half');
  utimesSync(join(cache, '.partial-abandoned'), 0, 0);
  const tool = await installOnce(join(cache, 'tool'), (staged) => {
    fill(staged, 'ours');
    fill(join(cache, 'tool'), 'theirs');
  });
  expect([readdirSync(cache).sort(), readdirSync(tool)]).toEqual([['.partial-running', 'tool'], ['theirs']]);
});
