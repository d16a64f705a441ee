import { mkdir, readFile } from 'node:fs/promises';
import path from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import FOLDERS from './folders.embedded.js?raw';
import RULES from './rules.embedded.js?raw';

/** Running servers share these files, so one that is right is left untouched. */
async function update(file: string, text: string): Promise<void> {
  if ((await readFile(file, 'utf8').catch(() => undefined)) !== text) await writeFileAtomic(file, text);
}

/** Writes a plugin into `folder`, after the files that it may read from there. Gives the path of its entry. */
export async function installPlugin(folder: string, source: string, settings: object): Promise<string> {
  const entry = path.join(folder, 'index.js');
  await mkdir(folder, { recursive: true });
  await update(path.join(folder, 'rules.embedded.js'), RULES);
  await update(path.join(folder, 'folders.embedded.js'), FOLDERS);
  await update(path.join(folder, 'settings.json'), JSON.stringify(settings));
  await update(entry, source);
  return entry;
}
