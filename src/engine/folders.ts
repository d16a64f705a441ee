import type { Outcome } from '../model/run/events.ts';
import { FOLDERS_KEY } from '../model/run/keys.ts';
import type { Folders, Workplace } from '../model/steps/effect.ts';
import type { Frame, Run } from './frame.ts';
import { insist } from './insist.ts';

/** Only the host knows these folders, so a run asks for them, once, before the first workflow whose templates name one. */
export function askForFolders(run: Run): Promise<Outcome> {
  const effect = { type: 'folders', workOf: run.workOf, timeoutMs: 60_000 } as const;
  return (run.askingForFolders ??= insist(run.runtime, FOLDERS_KEY, effect).then((outcome) => {
    if (outcome.status === 'done') run.folders = outcome.output as Folders;
    return outcome;
  }));
}

export function placeOf({ run, place }: Frame): Workplace | undefined {
  return run.folders ? { ...place, artifacts: run.folders.artifacts } : place;
}

/** The frame of the steps within a step that has a `cwd`. */
export function inFolder(frame: Frame, cwd: unknown): Frame {
  if (typeof cwd !== 'string') return frame;
  return { ...frame, place: { ...frame.place, cwd: [...(frame.place?.cwd ?? []), cwd] } };
}
