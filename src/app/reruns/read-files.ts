import { readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { captureBytes, outputsOf } from '../../effects/capture-bytes.ts';
import type { JsonObject } from '../../model/json.ts';
import { limits } from '../../model/limits.ts';
import { statsOf } from '../../system/paths.ts';

/** Whether a read would give that output again. A file too large to hold is taken to differ. */
export function readsTheSame(file: string, output: JsonObject): boolean {
  const stats = statsOf(file);
  if (!stats?.isFile() || stats.size > limits.outputBytes) return false;
  const content = captureBytes({ capture: undefined as never });
  try {
    content.write(readFileSync(file));
  } catch {
    return false;
  }
  return JSON.stringify(outputsOf({ content: content.end() })) === JSON.stringify(output);
}

/** When a file last changed, or else the nearest folder around it that is still there. */
export function changeTimeOf(file: string): number {
  return statsOf(file)?.ctimeMs ?? (dirname(file) === file ? 0 : changeTimeOf(dirname(file)));
}
