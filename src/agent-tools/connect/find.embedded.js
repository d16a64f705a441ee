// Written beside link.json, from which it finds Baton. An update of the extension removes that folder, maybe before the
// new version has run and renewed the link.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';

export const { node, dist } = JSON.parse(readFileSync(new URL('link.json', import.meta.url), 'utf8'));

function updated() {
  const extensions = join(dist, '..', '..');
  const names = existsSync(extensions) ? readdirSync(extensions).filter((name) => name.startsWith('baton.baton-')) : [];
  const newest = names.sort((one, other) => other.localeCompare(one, 'en', { numeric: true }))[0];
  if (newest) return join(extensions, newest, 'dist');
  throw new Error('Baton is no longer in ' + dist + '. Run "baton connect" again.');
}

export const load = (name) => import(pathToFileURL(join(existsSync(dist) ? dist : updated(), name)).href);
