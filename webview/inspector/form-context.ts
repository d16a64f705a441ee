import { createContext, useContext, useLayoutEffect, useRef } from 'react';
import type { Box } from '../../src/diagram/diagram.ts';
import type { Intent } from '../../src/language/edit/intent.ts';
import type { Problem } from '../../src/model/errors.ts';
import type { Json, Path } from '../../src/model/json.ts';
import type { Field } from '../../src/model/steps/fields.ts';
import { edit } from '../document.ts';
import type { Form } from './open-forms.ts';

/** The edit that gives a field a value, or removes it for `undefined`. It throws to refuse the value. */
export type Change = (value: Json | undefined) => Intent;

export interface FieldProps {
  field: Field;
  path: Path;
  value: Json | undefined;
  label: string;
  required?: boolean;
  /** The value is a name that other places use. */
  isName?: boolean;
  /** What a drop-down calls a word, where that is not the word itself. */
  titles?: Record<string, string>;
  change: Change;
}

export const GONE = 'This step is no longer in the file.';

export const FormContext = createContext<{ form: Form; problems: Problem[] } | undefined>(undefined);

export const useForm = (): Form => useContext(FormContext)!.form;
export const useBox = (): Box => useForm().box;

/** The problems at a path and below it, less those of the members that show their own. */
export function useFaults(path: Path, except: string[] = []): Problem[] {
  return useContext(FormContext)!
    .problems.filter((problem) => path.every((part, index) => String(part) === String(problem.path[index])))
    .filter((problem) => !except.includes(String(problem.path[path.length])));
}

export function setAt(path: Path): Change {
  return (value) => ({ kind: 'setField', path, value });
}

/**
 * Makes a control's edit, and says whether it was made. `intentOf` is taken from the render that follows the edits
 * before it, so a quick hand never writes from values that are out of date.
 */
export function useEdit<Args extends unknown[]>(
  intentOf: (...args: Args) => Intent,
): (...args: Args) => Promise<boolean> {
  const { gone } = useForm();
  const latest = useRef({ intentOf, gone });
  useLayoutEffect(() => void (latest.current = { intentOf, gone }));
  return (...args) =>
    edit(() => {
      if (latest.current.gone) throw new Error(GONE);
      return latest.current.intentOf(...args);
    });
}
