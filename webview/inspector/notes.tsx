import type { ReactNode } from 'react';
import type { Problem } from '../../src/model/errors.ts';
import { useFaults, type FieldProps } from './form-context.ts';

/** Descriptions mark code with backticks. */
export function Help({ text }: { text?: string }): ReactNode {
  return (
    text && (
      <p className="help">
        {text.split('`').map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part))}
      </p>
    )
  );
}

export function Faults({ problems }: { problems: Problem[] }): ReactNode {
  return problems.map(({ message, severity, origin }, index) => (
    <p key={index} className="fault" data-severity={severity}>
      {origin && `Line ${origin.line}: `}
      {message}
    </p>
  ));
}

/** The frame of a field that takes several controls. `except` names the members that show their own problems. */
export function Frame(
  props: Pick<FieldProps, 'field' | 'path' | 'label'> & { except?: string[]; children: ReactNode },
): ReactNode {
  const { field, path, label, except, children } = props;
  return (
    <fieldset className="field" data-field={path.at(-1)}>
      <legend>{label}</legend>
      {children}
      <Faults problems={useFaults(path, except)} />
      <Help text={field.description} />
    </fieldset>
  );
}
