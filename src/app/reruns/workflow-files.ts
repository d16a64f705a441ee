import { basename, dirname, resolve } from 'node:path';
import type { Effect } from '../../model/steps/effect.ts';
import { isInside, realPath } from '../../system/paths.ts';
import type { Catalog } from '../catalog/catalog.ts';
import { isWorkflowPath } from '../catalog/neighbours.ts';

const DEFINITION = /\.(ya?ml|jsonc?|md)$/i;
/** OpenCode writes these when it starts. */
const OF_OPENCODE = /^(package(-lock)?\.json|bun\.lockb?|\.gitignore|node_modules)$/;

/**
 * Tells the files whose edits a rerun already answers through its steps' fields: workflows and their prompts.
 * It also takes the folders that hold them, which gain and lose entries as an editor saves.
 */
export async function workflowFileTest(
  catalog: Catalog,
  root: string,
  own: (string | undefined)[],
  effects: Effect[],
): Promise<(path: string) => boolean> {
  const called = effects.flatMap((effect) =>
    effect.type === 'load' && 'id' in effect.source && isWorkflowPath(effect.source.id)
      ? resolve(root, effect.source.id)
      : [],
  );
  const listed = await catalog.all();
  const others = [...new Set([...own, ...called])].filter((file) => !listed.some((entry) => entry.file === file));
  const checked = await Promise.all(others.flatMap((file) => (file ? catalog.check(file).catch(() => []) : [])));
  const entries = [...listed, ...checked.flat()];
  const named = entries.flatMap(({ file, named = [] }) => [file, ...named.map((each) => each.file)]);
  const files = new Set(named.flatMap((file) => [file, realPath(file)]));
  const settings = resolve(root, '.opencode');
  const folders = catalog.folders.filter((folder) => !isInside(folder, root));
  return (path) =>
    files.has(path) ||
    [settings, ...folders].includes(path) ||
    (folders.includes(dirname(path)) && DEFINITION.test(path)) ||
    (dirname(path) === settings && OF_OPENCODE.test(basename(path))) ||
    (folders.some((folder) => isInside(folder, path)) && named.some((file) => dirname(file) === path));
}
