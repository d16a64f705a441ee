import { useState, type ReactNode } from 'react';
import type { FieldProps } from './form-context.ts';
import { Frame } from './notes.tsx';
import { ValueControl } from './value-control.tsx';

interface EitherProps extends FieldProps {
  /** Whether the form can show the value. */
  fits: boolean;
  startsAsText?: boolean;
  /** The label of the switch. */
  asText?: string;
  placeholder: string;
  /** The form, in its frame. */
  children: ReactNode;
}

/** A field's form, or its JSON for what the form cannot say. */
export function FormOrText(props: EitherProps): ReactNode {
  const { field, path, value, label, required, change, fits, placeholder, asText = 'Edit as JSON' } = props;
  const [chosen, choose] = useState(!!props.startsAsText);
  const isText = chosen || !fits;
  return (
    <div className="form-or-text" data-field={path.at(-1)}>
      {isText ? (
        <Frame {...{ field, path, label }}>
          {/* The box must not turn into a form as it is typed in. */}
          <div onFocus={() => choose(true)}>
            <ValueControl
              aria-label={label}
              aria-required={required}
              {...{ field, path, value, required, change, placeholder }}
            />
          </div>
        </Frame>
      ) : (
        props.children
      )}
      <label className="check" title={fits ? undefined : 'The form cannot show this value.'}>
        <input type="checkbox" checked={isText} disabled={!fits} onChange={() => choose(!chosen)} />
        {asText}
      </label>
    </div>
  );
}
