import { randomUUID } from 'node:crypto';
import { lstatSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringifyJson } from '../../model/json.ts';
import { loopDocument } from '../../views/loop-document.ts';
import type { LoopStatus } from '../../views/loop-status.ts';

const IGNORED = '/.gitignore\n/current.md\n/*.state.json\n/*.tmp\n';

export const loopFolder = (root: string): string => join(root, '.opencode', 'loops');

function filesOf(root: string, id: string): [state: string, document: string] {
  return [join(loopFolder(root), `${encodeURIComponent(id)}.state.json`), join(loopFolder(root), 'current.md')];
}

/** Unlike write-file-atomic it replaces a link, so one that came with a clone cannot aim it at another file. */
function replace(file: string, text: string): void {
  const draft = `${file}.${randomUUID()}.tmp`;
  try {
    writeFileSync(draft, text);
    renameSync(draft, file);
  } finally {
    rmSync(draft, { force: true });
  }
}

export function writeLoopFiles(root: string, loop: LoopStatus): void {
  const ignore = join(loopFolder(root), '.gitignore');
  mkdirSync(loopFolder(root), { recursive: true });
  if (!lstatSync(ignore, { throwIfNoEntry: false })) writeFileSync(ignore, IGNORED);
  const [state, document] = filesOf(root, loop.id);
  replace(state, `${stringifyJson(loop, 2)}\n`);
  replace(document, loopDocument(loop));
}

/** A file that another run has written since is left. */
export function clearLoopFiles(root: string, { id, runId }: LoopStatus): void {
  for (const file of filesOf(root, id))
    if (lstatSync(file, { throwIfNoEntry: false })?.isFile() && readFileSync(file, 'utf8').includes(runId))
      rmSync(file, { force: true });
}
