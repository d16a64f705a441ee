import { existsSync, readFileSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { manifest, root } from '../../scripts/paths.mjs';
import { enforceSize } from '../../scripts/vsix.mjs';
import { starters } from '../../src/builtin/starters/starters.ts';
import { choices } from '../../src/model/run/events.ts';
import { workspace } from '../support/workspace.ts';

const { commands, configuration, menus, walkthroughs } = manifest.contributes;
const read = (file) => readFileSync(join(root, file), 'utf8');

test('each step of the walkthrough has a picture, and a button for a command that exists', () => {
  const known = ['vscode.openFolder', ...commands.map(({ command }) => command)];
  for (const { id, description, media } of walkthroughs[0].steps) {
    const [, command, query] = /\n\[.+\]\(command:([\w.]+)(?:\?(.+))?\)$/.exec(description);
    expect(known, id).toContain(command);
    if (query) expect(starters.map((starter) => [starter.id])).toContainEqual(JSON.parse(decodeURIComponent(query)));
    expect(existsSync(join(root, media.image)), media.image).toBe(true);
  }
});

test('the Runs view offers an answer to every kind of question', () => {
  const answers = menus['view/item/context'].filter(({ command }) => /^baton\.(approve|answer)$/.test(command));
  const rows = answers.map(({ when }) => new RegExp(/viewItem =~ \/(.+?)\//.exec(when)[1]));
  expect(Object.keys(choices).filter((kind) => !rows.some((row) => row.test(kind)))).toEqual([]);
});

test('every setting has a description, and a row in the manual', () => {
  for (const [name, { markdownDescription }] of Object.entries(configuration.properties)) {
    expect(markdownDescription, name).toBeTruthy();
    expect(read('docs/settings.md')).toContain(`| \`${name}\``);
  }
});

test('a package of 8 MB is refused and removed', async () => {
  const file = workspace({ 'a.vsix': '' }).path('a.vsix');
  truncateSync(file, 7_999_999);
  await enforceSize(file);
  truncateSync(file, 8_000_000);
  await expect(enforceSize(file)).rejects.toThrow('a.vsix has 8000000 bytes');
  expect(existsSync(file)).toBe(false);
});
