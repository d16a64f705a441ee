import { Type } from '@sinclair/typebox';
import { isObject } from '../json.ts';
import { closed } from '../steps/fields.ts';
import { DEFAULT_ROUNDS, phaseSchema, type Phase } from '../steps/loop.ts';
import { workflowSchema } from './workflow.ts';

const { Optional } = Type;

export const loopFileSchema = Type.Object(
  {
    $schema: Optional(Type.String({ description: 'The JSON Schema of this file, for editors.' })),
    id: Optional(
      Type.String({ minLength: 1, description: 'It runs as `loop-<id>`. Left out, it is the name of the file.' }),
    ),
    name: Optional(Type.String({ description: 'A title for people.' })),
    description: Optional(Type.String({ description: 'What the loop is for.' })),
    extends: Optional(Type.String({ minLength: 1, description: 'The loop whose phases and bounds it starts from.' })),
    check: Optional(Type.String({ description: 'A command that must exit 0 before a STOP counts.', editor: 'shell' })),
    maxRounds: Optional(
      Type.Integer({ minimum: 1, description: 'Rounds before a person is asked.', default: DEFAULT_ROUNDS }),
    ),
    maxCost: Optional(Type.Number({ minimum: 0, description: 'Dollars before a person is asked. 0 is no bound.' })),
    overlap: workflowSchema.properties.overlap,
    phases: Optional(Type.Array(phaseSchema, { description: 'Its phases, or changes to those that it extends.' })),
    onWait: workflowSchema.properties.onWait,
  },
  closed,
);

export type LoopBounds = { check?: string; maxRounds?: number; maxCost?: number };

/** A loop as lists show it, with all that it inherits. Where it has a problem, `phases` may be only its own. */
export interface LoopAbout extends LoopBounds {
  id: string;
  extends?: string;
  phases: Phase[];
  /** It comes with Baton, and its entry's `file` is empty. */
  builtin?: true;
}

/** Other tools' files have `extends` too, so that key alone makes a loop only among keys of ours. */
export function isLoopFile(value: unknown): boolean {
  if (!isObject(value) || 'steps' in value) return false;
  const names = Object.keys(value);
  if (names.some((name) => name.toLowerCase() === 'phases')) return true;
  return 'extends' in value && names.length > 1 && names.every((name) => name in loopFileSchema.properties);
}

/** `qa.yaml`, `qa-loop.yaml` and `loop-qa.yaml` all hold the loop `qa`. */
export const loopIdOfFile = (name: string): string => name.replace(/^loop-(?=.)|(?<=.)[-.]loop$/, '');

/** Whether a text is meant for a loop, though it may not parse. */
export function looksLikeLoop(text: string): boolean {
  return /^(phases|extends):|"(phases|extends)"\s*:/m.test(text) && !/^steps:|"steps"\s*:/m.test(text);
}
