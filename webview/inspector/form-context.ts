import { createContext, useContext } from 'react';
import type { Box } from '../../src/diagram/diagram.ts';
import type { Problem } from '../../src/model/errors.ts';
import type { Json, Path } from '../../src/model/json.ts';
import type { Field } from '../../src/model/steps/fields.ts';
import { edit } from '../document.ts';

/** Says whether the edit was made. `undefined` removes the value. */
export type Write = (value: Json | undefined) => Promise<boolean>;

export interface FieldProps {
  field: Field;
  path: Path;
  value: Json | undefined;
  label: string;
  required?: boolean;
  write: Write;
}

export const FormContext = createContext<{ box: Box; problems: Problem[] } | undefined>(undefined);

export function useBox(): Box {
  return useContext(FormContext)!.box;
}

/** The problems at a path and below it, less those of the members that show their own. */
export function useFaults(path: Path, except: string[] = []): Problem[] {
  return useContext(FormContext)!
    .problems.filter((problem) => path.every((part, index) => String(part) === String(problem.path[index])))
    .filter((problem) => !except.includes(String(problem.path[path.length])));
}

export function writeAt(path: Path): Write {
  return (value) => edit({ kind: 'setField', path, value });
}
