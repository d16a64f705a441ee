import type { Json, JsonObject } from '../model/json.ts';
import type { Step, StepType } from '../model/steps/registry.ts';

/** A step that is made as the run goes. Fields that are undefined are left out. */
export function literalStep(id: string, type: StepType, fields: Record<string, Json | undefined>): Step {
  const given = Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as JsonObject;
  return { ...given, id, type, needs: [], literal: true } as unknown as Step;
}
