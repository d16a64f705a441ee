import { loopTexts } from '../../builtin/loop-texts.ts';
import { foundIn, type CatalogEntry } from '../catalog/entry.ts';

export const builtinLoopIds = Object.keys(loopTexts);

const parsed = new Map<string, Promise<CatalogEntry>>();

async function parse(id: string): Promise<CatalogEntry> {
  const found = await foundIn(`${id}.yaml`, loopTexts[id]!);
  const workflow = found.workflow!;
  return { ...found, file: '', workflow: { ...workflow, loop: { ...workflow.loop!, builtin: true } } };
}

export async function builtinLoop(id: string): Promise<CatalogEntry | undefined> {
  if (builtinLoopIds.includes(id) && !parsed.has(id)) parsed.set(id, parse(id));
  return parsed.get(id);
}
