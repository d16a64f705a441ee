import { loopTexts } from '../builtin/loop-texts.ts';
import { foundIn, type Found } from './found.ts';

export const builtinLoopIds = Object.keys(loopTexts);

const parsed = new Map<string, Promise<Found>>();

async function parse(id: string): Promise<Found> {
  const found = await foundIn(`${id}.yaml`, loopTexts[id]!);
  const workflow = found.workflow!;
  return { ...found, file: '', workflow: { ...workflow, loop: { ...workflow.loop!, builtin: true } } };
}

export async function builtinLoop(id: string): Promise<Found | undefined> {
  if (builtinLoopIds.includes(id) && !parsed.has(id)) parsed.set(id, parse(id));
  return parsed.get(id);
}
