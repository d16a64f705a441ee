import { useId, type ReactNode } from 'react';
import { isObject, type Json } from '../../src/model/json.ts';
import { worktreeOptionsSchema } from '../../src/model/workflow/worktree.ts';
import { Checkbox } from './edit-controls.tsx';
import { FieldRow, memberProps, OtherKeys } from './field-row.tsx';
import { setAt, useBox, useFaults } from './form-context.ts';
import { Faults, Help } from './notes.tsx';

const PATH = ['worktree'];
const NAMES = Object.keys(worktreeOptionsSchema.properties);
const setWhole = setAt(PATH);

/** `worktree` is `true` for as long as it has no option. */
export function WorktreeForm(): ReactNode {
  const value = useBox().fields.worktree;
  const id = useId();
  const held = Object.keys(isObject(value) ? value : {});
  const isOn = value === true || isObject(value);
  function row(name: string): ReactNode {
    const props = memberProps(worktreeOptionsSchema, PATH, isObject(value) ? value : undefined, name);
    const change = (next: Json | undefined): ReturnType<typeof setWhole> => {
      if (next === undefined) return held.every((key) => key === name) ? setWhole(true) : props.change(next);
      return isObject(value) ? props.change(next) : setWhole({ [name]: next });
    };
    return <FieldRow key={name} {...props} change={change} />;
  }
  return (
    <>
      <h3>Where it works</h3>
      <div className="field switch" data-field="worktree">
        <label htmlFor={id}>Worktree</label>
        <Checkbox
          id={id}
          aria-describedby={`${id}-notes`}
          value={isOn}
          change={(next) => setWhole(next || undefined)}
        />
        <div id={`${id}-notes`} className="notes">
          <Faults problems={useFaults(PATH, isOn ? [...NAMES, ...held] : undefined)} />
          <Help text="Each run works on a branch and in a git worktree of its own, and leaves your files alone." />
        </div>
      </div>
      {isOn && (
        <div className="group" role="group" aria-label="Options of the worktree">
          {NAMES.map(row)}
          <OtherKeys field={worktreeOptionsSchema} path={PATH} value={value} />
        </div>
      )}
    </>
  );
}
