import { useId, type KeyboardEvent, type ReactNode } from 'react';
import type { QuestionPart as Part } from '../../../src/model/run/events.ts';

interface PartProps extends Part {
  /** What has been chosen and typed, as the form keeps it. */
  draft: string;
  change: (draft: string) => void;
  submit: () => void;
}

type Draft = { chosen: string[]; typed: string };

const read = (draft: string): Draft => (draft ? (JSON.parse(draft) as Draft) : { chosen: [], typed: '' });

/** Undefined until the part has an answer. */
export function answerIn(draft: string, { multiple }: Part): string | string[] | undefined {
  const { chosen, typed } = read(draft);
  const all = typed.trim() === '' ? chosen : [...chosen, typed];
  return multiple && all.length > 0 ? all : all[0];
}

/** One part of an agent's question: its options, and a box for any other answer. */
export function QuestionPart({ text, options, descriptions, multiple, draft, change, submit }: PartProps): ReactNode {
  const name = useId();
  const { chosen, typed } = read(draft);
  const own = options.length > 0 ? 'Another answer' : 'Your answer';
  const keep = (next: Draft): void => change(JSON.stringify(next));
  const toggled = (option: string): string[] => options.filter((each) => chosen.includes(each) !== (each === option));
  const onKeyDown = ({ key, nativeEvent }: KeyboardEvent): unknown =>
    key === 'Enter' && !nativeEvent.isComposing && submit();
  return (
    <fieldset className="part nokey" data-described={descriptions && ''}>
      <legend>{text}</legend>
      {options.map((option, index) => (
        <label key={index}>
          <input
            type={multiple ? 'checkbox' : 'radio'}
            name={name}
            aria-label={option}
            aria-describedby={descriptions && `${name}-${index}`}
            checked={chosen.includes(option)}
            onChange={() => keep(multiple ? { chosen: toggled(option), typed } : { chosen: [option], typed: '' })}
            onKeyDown={onKeyDown}
          />
          <span>
            {option}
            {descriptions && <small id={`${name}-${index}`}>{descriptions[index]}</small>}
          </span>
        </label>
      ))}
      <input
        type="text"
        aria-label={own}
        placeholder={own}
        value={typed}
        onChange={({ target }) => keep({ chosen: multiple ? chosen : [], typed: target.value })}
        onKeyDown={onKeyDown}
      />
    </fieldset>
  );
}
